"""Tasks in worktrees of their own."""

import os

import pytest
from support import PLAN

LINES = "".join(f"{number}\n" for number in range(1, 10))


def test_the_worktree_holds_the_working_tree_as_it_is_and_the_evidence_to_build_on(runs, repo):
    repo.put({"docs/c.txt": "uncommitted\n", "untracked": "mine\n", "cache.ignored": ""})
    do = f'cat docs/c.txt untracked src/b.txt {runs.folder}/first.md > src/a.txt; git status -s > "$OUT/status"'
    runs.plan(
        runs.task("first", "echo two > src/b.txt", owns=["src/b.txt"]),
        runs.task("second", do, owns=["src/a.txt"], isolated=True, dependsOn=["first"]),
    )
    assert runs.run()["statuses"] == ["accepted", "accepted"]
    assert repo.read("src/a.txt") == "uncommitted\nmine\ntwo\nwhat first found"
    assert "?? untracked" in runs.wait_for("status") and "frugal" not in runs.wait_for("status")
    assert not (repo.root / runs.folder / "_worktrees").exists() and not (repo.root / ".git/worktrees").exists()


def test_every_kind_of_edit_is_brought_back(runs, repo):
    do = r"rm -r docs; printf '\0\1' > docs; rm src/b.txt; mkdir src/b.txt; ln -s x src/b.txt/link; chmod +x src/a.txt"
    assert runs.one(do, isolated=True, checks=["touch left-by-check"])["status"] == "accepted"
    assert repo.read("docs") == "\0\1" and (repo.root / "src/b.txt/link").is_symlink()
    assert (repo.root / "src/a.txt").stat().st_mode & 0o100 and not (repo.root / "left-by-check").exists()


def test_an_empty_folder_is_not_in_the_way(runs, repo):
    (repo.root / "empty").mkdir()
    assert runs.one("echo new > empty", isolated=True)["status"] == "accepted"
    assert repo.read("empty") == "new\n"


def test_rejected_work_stays_out_and_can_be_applied(runs, repo):
    runs.plan(runs.task("glaze", "echo two > src/a.txt", isolated=True, checks=["false"]))
    report = repo.guard(*runs.command, code=1).out
    assert (repo.read("src/a.txt"), repo.read(f"{runs.folder}/glaze.md")) == ("one\n", "what glaze found")
    runs.follow_advice(report)
    assert repo.read("src/a.txt") == "two\n"


@pytest.mark.parametrize("autocrlf", ["false", "true"])
def test_edits_merge_with_a_change_nearby(runs, repo, autocrlf):
    repo.git("config", "core.autocrlf", autocrlf)
    lines = LINES.replace("\n", "\r\n")
    repo.save({"src/a.txt": lines})
    do = 'sed -i.ignored s/3/three/ src/a.txt; sed -i.ignored s/5/five/ "$ROOT/src/a.txt"'
    assert runs.one(do, isolated=True, owns=["src/"])["status"] == "accepted"
    assert repo.read("src/a.txt") == lines.replace("3", "three").replace("5", "five")


CONFLICTS = {
    "both change a line": ('echo theirs > src/a.txt; echo mine > "$ROOT/src/a.txt"', "src/a.txt"),
    "both add a file": ('echo theirs > src/new; echo mine > "$ROOT/src/new"', "src/new"),
    "a changed file is deleted": ('rm src/a.txt; echo mine > "$ROOT/src/a.txt"', "src/a.txt"),
    "a folder with an ignored file becomes a file": (
        'rm -r src; echo theirs > src; echo mine > "$ROOT/src/x.ignored"',
        "src/x.ignored",
    ),
    "an ignored file is in the way": (
        ': > .gitignore; echo theirs > x.ignored; echo mine > "$ROOT/x.ignored"',
        "x.ignored",
    ),
}


@pytest.mark.parametrize(("do", "path"), CONFLICTS.values(), ids=CONFLICTS)
def test_nothing_lands_when(runs, repo, do, path):
    result = runs.one(f"echo two > docs/c.txt; {do}", isolated=True)
    assert result["status"] == "rejected" and "no longer merge" in result["reason"] and path in result["reason"]
    assert (repo.read(path), repo.read("docs/c.txt")) == ("mine\n", "one\n")


def test_a_stray_edit_in_the_worktree_or_out_of_it_rejects_the_task(runs, repo):
    runs.plan(
        runs.task("inside", "echo two > docs/c.txt", owns=["src/a.txt"], isolated=True),
        runs.task("outside", 'echo two > "$ROOT/stray"', owns=["src/b.txt"], isolated=True),
    )
    report = repo.guard(*runs.command, code=1).out
    assert runs.ledger()["statuses"] == ["rejected", "rejected"] and "stray changed in the shared tree" in report
    assert repo.read("docs/c.txt") == "one\n"
    runs.follow_advice(report)
    assert not (repo.root / "stray").exists()


def test_files_beside_the_evidence_come_back_with_it(runs, repo):
    runs.one(f"mkdir {runs.folder}/plots; echo data > {runs.folder}/plots/heat.csv", isolated=True)
    assert repo.read(f"{runs.folder}/plots/heat.csv") == "data\n"


def test_with_a_submodule_and_large_files(runs, repo, tool):
    repo.env["PATH"] += os.pathsep + str(tool("git-lfs").parent)
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", repo.clone().root.as_uri(), "vendor")
    repo.git("lfs", "install", "--local")
    repo.save({".gitattributes": "*.bin filter=lfs -text\n", "data.bin": "large\n"})
    assert runs.one("cat data.bin data.bin > copy.bin", isolated=True, owns=["copy.bin"])["edits"] == ["copy.bin"]
    assert repo.read("copy.bin") == "large\nlarge\n"


def test_edits_that_land_are_not_blamed_on_a_task_in_the_shared_tree(runs):
    landed = "until grep -q two src/a.txt; do sleep 0.02; done"
    runs.plan(
        runs.task("there", "after here; echo two > src/a.txt", owns=["src/"], isolated=True),
        runs.task("here", f'touch "$OUT/here"; {landed}', owns=[]),
        maxConcurrency=2,
    )
    assert runs.run()["statuses"] == ["accepted", "accepted"]


BESIDE = {
    "that nobody owns rejects both": ("stray", ["rejected", "rejected"]),
    "to the isolated task's path rejects the other": ("src/b.txt", ["accepted", "rejected"]),
}


@pytest.mark.parametrize(("path", "statuses"), BESIDE.values(), ids=BESIDE)
def test_an_edit_in_the_shared_tree(runs, repo, path, statuses):
    runs.plan(
        runs.task("there", 'touch "$OUT/there"; after edited', owns=["src/"], isolated=True),
        runs.task("here", f'after there; echo two > {path}; touch "$OUT/edited"', owns=[]),
        maxConcurrency=2,
    )
    runs.follow_advice(repo.guard(*runs.command, code=1).out)
    assert runs.ledger()["statuses"] == statuses and repo.git("status", "--short") == f"?? {PLAN}"


def test_a_nested_repository_is_kept_since_no_patch_holds_it(runs, repo):
    result = runs.one("git init -q inner; echo work > inner/file", isolated=True)
    assert result["status"] == "rejected" and repo.read(result["reason"].split()[-1] + "/inner/file") == "work\n"


def test_a_workers_git_does_not_reach_the_users_index_or_branch(runs, repo):
    repo.env |= {"GIT_DIR": str(repo.root / ".git"), "GIT_WORK_TREE": str(repo.root)}
    head = repo.git("rev-parse", "HEAD")
    assert runs.one("echo two > src/a.txt; git commit -qam mine", isolated=True)["edits"] == ["src/a.txt"]
    assert (repo.git("rev-parse", "HEAD"), repo.git("diff", "--cached")) == (head, "")


def test_a_worker_that_removes_its_worktree_fails_alone(runs):
    runs.plan(runs.task("rash", 'rm -rf "$PWD"', isolated=True), runs.task("next", isolated=True))
    report = runs.run()
    assert report["statuses"] == ["failed", "accepted"] and "has been removed" in report["rash"]["reason"]


def test_before_the_first_commit(runs, repo):
    repo.git("update-ref", "-d", "HEAD")
    assert runs.one("echo two > src/a.txt; git add -A", isolated=True)["status"] == "accepted"
    assert repo.git("diff", "--name-only") == "src/a.txt"


def test_in_a_sparse_linked_worktree(runs, repo):
    repo.git("worktree", "add", "-q", "../linked")
    runs.box = repo.at("../linked")
    runs.box.git("sparse-checkout", "set", "--sparse-index", "src")
    result = runs.one("echo two > src/a.txt; mkdir new; echo new > new/file", isolated=True)
    assert result["edits"] == ["new/file", "src/a.txt"] and runs.box.read("new/file") == "new\n"
    assert len(repo.git("worktree", "list").splitlines()) == 2 and not (runs.box.root / "docs").exists()
