"""What a task edited, and whether it was allowed to."""

import pytest
from support import PLAN, Symlink

STRAYS = {
    "a change": ("echo two > docs/c.txt", {"owns": ["src/"]}, "docs/c.txt"),
    "a new file": ("echo new > 'stray é*.txt'", {"owns": ["src/"]}, "stray é*.txt"),
    "a move out of its paths": ("mv src/a.txt a.txt", {"owns": ["src/"]}, "a.txt"),
    "a mode": ("chmod +x docs/c.txt", {"owns": ["src/"]}, "docs/c.txt"),
    "a folder turned into a link": ("rm -r docs; ln -s src docs", {"owns": ["src/"]}, "docs/c.txt"),
    "a file turned into a folder": ("rm docs/c.txt; mkdir docs/c.txt; : > docs/c.txt/d", {"owns": []}, "docs/c.txt/d"),
    "a binary file": (r"printf '\0\1\377' > docs/c.txt", {"owns": []}, "docs/c.txt"),
    "a deletion on economy": ("rm src/a.txt", {"tier": "economy"}, "src/a.txt"),
    "a file that is then ignored": ("echo docs >> .gitignore; echo >> docs/c.txt", {"owns": [".*"]}, "docs/c.txt"),
    "the plan": (f"echo >> {PLAN}", {"owns": ["**"]}, PLAN),
    "the config": ("echo 'exclude: []' > .guard.yaml", {}, ".guard.yaml"),
}


@pytest.mark.parametrize(("do", "fields", "path"), STRAYS.values(), ids=STRAYS)
def test_a_stray_edit_rejects_the_task_and_its_patch_undoes_it(runs, repo, do, fields, path):
    runs.plan(runs.task("glaze", do, **fields))
    before = repo.git("status", "--short", "-uall"), repo.read(PLAN)
    report = repo.guard(*runs.command, code=1).out
    assert path in runs.ledger()["glaze"]["reason"] and path in runs.ledger()["glaze"]["edits"]
    runs.follow_advice(report)
    assert (repo.git("status", "--short", "-uall"), repo.read(PLAN)) == before


def test_what_is_no_edit(runs):
    result = runs.one("touch docs/c.txt; echo x > cache.ignored; echo x > .frugal-fable/aside; : > t; rm t", owns=[])
    assert (result["status"], result["edits"], result["patch"]) == ("accepted", [], None)


def test_a_task_without_owns_may_edit_what_no_other_owns(runs):
    runs.plan(
        runs.task("owner", owns=["src/"]),
        runs.task("polite", "echo two > docs/c.txt"),
        runs.task("rude", "echo two > src/a.txt"),
    )
    assert runs.run()["statuses"] == ["accepted", "accepted", "rejected"]


@pytest.mark.parametrize("hide", ["--assume-unchanged", "--skip-worktree"])
def test_an_edit_is_seen_where_git_was_told_to_look_away(runs, repo, hide):
    repo.git("update-index", hide, "docs/c.txt")
    assert runs.one("echo two > docs/c.txt", owns=["src/"])["edits"] == ["docs/c.txt"]


def test_a_commit_hides_no_edit_and_takes_no_scratch(runs, repo):
    runs.plan(runs.task("glaze", "echo two > docs/c.txt; git add -A; git commit -qm mine", owns=["src/"]))
    report = runs.run()
    assert report["glaze"]["edits"] == ["docs/c.txt"] and "changed during the run" in report["notes"][0]
    assert "frugal-fable" not in repo.git("ls-files")


def test_an_ignored_plan_is_watched_too(runs, repo):
    repo.put({".git/info/exclude": PLAN})
    assert PLAN in runs.one(f"echo >> {PLAN}")["reason"]


def test_a_nested_repository_is_an_edit_and_stops_nothing(runs, repo):
    repo.git("init", "-q", "mine")
    assert runs.one("git init -q theirs", owns=["src/"])["edits"] == ["theirs"]


def test_the_users_work_is_not_blamed_and_git_is_left_alone(runs, repo):
    repo.put({"docs/c.txt": "stashed\n"})
    repo.git("stash")
    repo.add({"docs/c.txt": "staged\n"})
    repo.put({"docs/c.txt": "unstaged\n", "intended": "later\n", "untracked": "mine\n", "link": Symlink("nowhere")})
    repo.git("add", "-N", "intended")
    repo.put({".git/hooks/post-index-change": '#!/usr/bin/env sh\ntouch "$OUT/hook"\n'})
    (repo.root / ".git/hooks/post-index-change").chmod(0o755)
    runs.plan(
        runs.task("here", "echo two > src/a.txt", owns=["src/a.txt"]),
        runs.task("there", "echo two > src/b.txt", owns=["src/b.txt"], isolated=True),
    )
    before = runs.git_state()
    report = runs.run()
    assert (report["here"]["edits"], report["there"]["edits"]) == (["src/a.txt"], ["src/b.txt"])
    assert runs.git_state() == before and report["notes"] == []
    assert repo.read("docs/c.txt") == "unstaged\n" and not (runs.out / "hook").exists()


def test_uncommitted_work_that_a_worker_wipes_comes_back_from_the_patch(runs, repo):
    repo.put({"docs/c.txt": "unstaged\n", "untracked": "mine\n"})
    runs.plan(runs.task("glaze", "git reset -q --hard; git clean -qfdx", owns=["src/"]))
    runs.follow_advice(repo.guard(*runs.command, code=1).out)
    assert (repo.read("docs/c.txt"), repo.read("untracked")) == ("unstaged\n", "mine\n")


def test_accepted_work_that_a_later_task_wipes_is_named(runs):
    runs.plan(runs.task("first", "echo two > src/a.txt", owns=["src/"]), runs.task("second", "git stash", owns=[]))
    assert "edits of first have been undone" in runs.run()["notes"][0]


def test_a_run_in_the_middle_of_a_merge(runs, repo):
    repo.git("switch", "-qc", "side")
    repo.save({"src/a.txt": "side\n"})
    repo.git("switch", "-q", "main")
    repo.save({"src/a.txt": "main\n"})
    repo.git_fails("merge", "side")
    assert runs.one("echo both > src/a.txt", owns=["src/"])["edits"] == ["src/a.txt"]
    assert repo.git("ls-files", "--unmerged")


def test_tasks_side_by_side_each_get_their_own_edits(runs):
    runs.plan(
        runs.task("left", 'echo two > src/a.txt; touch "$OUT/left"; after right', owns=["src/"]),
        runs.task("right", 'after left; echo two > docs/c.txt; touch "$OUT/right"', owns=["docs/"]),
        maxConcurrency=2,
    )
    report = runs.run()
    assert (report["left"]["edits"], report["right"]["edits"]) == (["src/a.txt"], ["docs/c.txt"])
    assert report["statuses"] == ["accepted", "accepted"]


def test_an_edit_that_nobody_owns_rejects_all_that_ran_then_and_is_undone_once(runs, repo):
    runs.plan(
        runs.task("left", 'after right; echo two > src/a.txt; : > "[stray]"; touch "$OUT/left"', owns=["src/"]),
        runs.task("right", 'echo two > docs/c.txt; touch "$OUT/right"; after left', owns=["docs/"]),
        runs.task("later", owns=[]),
        maxConcurrency=2,
    )
    report = repo.at("docs").guard("plan", "run", f"../{PLAN}", "--adapter", runs.worker, code=1).out
    ledger = runs.ledger()
    assert ledger["statuses"] == ["rejected", "rejected", "accepted"] and "left" in ledger["right"]["reason"]
    runs.follow_advice(report, repo.at("docs"))
    assert repo.git("status", "--short") == f"?? {PLAN}"


@pytest.mark.parametrize("do", ["rm {}", "echo mine > {}"], ids=["deleted", "overwritten"])
def test_anothers_evidence_is_off_limits_and_a_copy_is_kept(runs, repo, do):
    first = runs.task("first")
    runs.plan(first, runs.task("second", do.format(first["scratch"])))
    report = runs.run()
    assert report["statuses"] == ["accepted", "rejected"] and "evidence of first" in report["notes"][0]
    assert repo.read(report["second"]["reason"].split()[-1]) == "what first found"


def test_evidence_cannot_be_planted_for_a_later_task(runs):
    second = runs.task("second", x_evidence=False)
    runs.plan(runs.task("first", f"echo planted > {second['scratch']}"), second)
    assert runs.run()["statuses"] == ["rejected", "rejected"]


def test_a_tree_that_cannot_be_compared_passes_nothing(runs, repo):
    repo.git("config", "filter.broken.clean", "false")
    repo.git("config", "filter.broken.required", "true")
    repo.save({".gitattributes": "*.bin filter=broken\n"})
    runs.plan(runs.task("first", "echo x > x.bin"), runs.task("second"))
    report = runs.run()
    assert report["statuses"] == ["failed", "failed"] and report["accountedTokens"] == 7


def test_outside_git_edits_are_proven_all_the_same(runs_outside_git):
    runs = runs_outside_git
    runs.plan(
        runs.task("there", "echo two > src/a.txt", owns=["src/"], isolated=True),
        runs.task("rude", "rm docs/c.txt", owns=["src/"], dependsOn=["there"]),
    )
    runs.follow_advice(runs.box.guard(*runs.command, code=1).out)
    assert runs.ledger()["statuses"] == ["accepted", "rejected"]
    assert (runs.box.read("src/a.txt"), runs.box.read("docs/c.txt")) == ("two\n", "one\n")
    assert not list(runs.box.root.rglob(".git"))
