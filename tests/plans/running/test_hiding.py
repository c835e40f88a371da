"""Edits that a plain look at the working tree would miss, or would get wrong."""

import pytest

HIDDEN = {
    "by info/exclude": 'echo stray >> "$(git rev-parse --git-common-dir)/info/exclude"',
    "by another file of ignore rules": 'echo stray > "$OUT/rules"; git config core.excludesFile "$OUT/rules"',
}
either_tree = pytest.mark.parametrize("isolated", [False, True], ids=["shared", "isolated"])


@pytest.fixture
def submodule(runs, repo):
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", repo.clone().root.as_uri(), "vendor")
    repo.save()
    return repo.at("vendor")


@either_tree
@pytest.mark.parametrize("hide", HIDDEN.values(), ids=HIDDEN)
def test_a_new_file_cannot_be_hidden(runs, repo, hide, isolated):
    repo.put({".git/info/exclude": ""})
    result = runs.one(f"{hide}; echo new > stray", owns=["src/"], isolated=isolated)
    assert (result["status"], result["edits"]) == ("rejected", ["stray"])


def test_the_users_own_ignore_rules_hold_in_gits_order(runs, repo):
    repo.env["XDG_CONFIG_HOME"] = str(runs.out)
    repo.put({"../out/git/ignore": "*.mine\n", ".git/info/exclude": "local\n!seen.mine\n"})
    assert runs.one("touch local unseen.mine seen.mine")["edits"] == ["seen.mine"]


def test_a_run_needs_no_home_folder(runs, repo):
    for name in ("HOME", "XDG_CONFIG_HOME"):
        repo.env.pop(name, None)
    assert runs.one()["status"] == "accepted"


@either_tree
def test_an_ignored_file_that_is_added_by_force_is_an_edit(runs, repo, isolated):
    result = runs.one("echo new > src/x.ignored; git add -f src/x.ignored", owns=["src/"], isolated=isolated)
    assert (result["edits"], repo.read("src/x.ignored")) == (["src/x.ignored"], "new\n")


def test_undoing_an_edit_to_gitignore_spares_the_files_that_it_uncovered(runs, repo):
    repo.put({"key.ignored": "secret\n", "cache.ignored/data": "costly\n"})
    runs.plan(runs.task("glaze", "echo other > .gitignore; echo new > new.ignored", owns=[".gitignore"]))
    report = repo.guard(*runs.command, code=1).out
    runs.follow_advice(report)
    assert "key.ignored" in report and not (repo.root / "new.ignored").exists()
    assert (repo.read("key.ignored"), repo.read("cache.ignored/data")) == ("secret\n", "costly\n")


def test_what_a_merged_gitignore_uncovers_is_not_blamed_on_the_next_task(runs, repo):
    repo.put({"key.ignored": "secret\n"})
    runs.plan(runs.task("first", ": > .gitignore", owns=[".gitignore"], isolated=True), runs.task("next", owns=[]))
    report = runs.run()
    assert report["statuses"] == ["accepted", "accepted"] and "key.ignored" in report["notes"][0]


def test_a_files_name_cannot_add_a_line_to_the_report(runs, repo):
    runs.plan(runs.task("glaze", ": > 'one\ntwo'", owns=[]))
    assert repo.guard(*runs.command, code=1).out.count(r"one\ntwo") == 2


def test_an_edit_in_a_submodule_is_seen_and_can_be_undone(runs, repo, submodule):
    submodule.put({"src/b.txt": "mine\n"})
    runs.plan(runs.task("glaze", "echo two > vendor/src/a.txt; cd vendor; touch new x.ignored", owns=["src/"]))
    runs.follow_advice(repo.guard(*runs.command, code=1).out)
    assert runs.ledger()["glaze"]["edits"] == ["vendor/new", "vendor/src/a.txt"]
    assert submodule.git("diff", "--name-only") == "src/b.txt"


def test_a_commit_in_a_submodule_is_an_edit(runs, submodule):
    result = runs.one("git -C vendor commit -q --allow-empty -m mine", owns=["src/"])
    assert (result["status"], result["edits"]) == ("rejected", ["vendor"])


def test_an_isolated_task_has_the_submodule_and_its_edits_there_come_back(runs, submodule):
    assert runs.one("echo two >> vendor/src/a.txt", owns=["vendor/"], isolated=True)["status"] == "accepted"
    assert submodule.read("src/a.txt") == "one\ntwo\n"


def test_isolated_work_in_a_submodule_that_is_not_checked_out_is_kept(runs, repo, submodule):
    repo.git("submodule", "deinit", "-f", "vendor")
    result = runs.one("echo work > vendor/new", isolated=True)
    assert result["status"] == "rejected" and repo.read(result["reason"].split()[-1] + "/vendor/new") == "work\n"


@either_tree
def test_a_reviewer_that_undoes_the_work_has_edited_and_the_work_is_kept(runs, repo, isolated):
    do = "echo two | tee src/a.txt src/b.txt"
    result = runs.one(do, review=True, highStakes=True, x_review="git checkout src/a.txt", isolated=isolated)
    assert result["status"] == "rejected" and "its reviewer edited src/a.txt" in result["reason"]
    assert repo.read(result["reason"].split()[-1]).count("+two") == 2


@pytest.mark.parametrize("do", ["git switch -qc other", "echo two > src/a.txt; git stash -q"], ids=["switch", "stash"])
def test_what_a_worker_does_to_branches_or_the_stash_is_named(runs, do):
    runs.plan(runs.task("glaze", do))
    assert "changed during the run" in runs.run()["notes"][0]
