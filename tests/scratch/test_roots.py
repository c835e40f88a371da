"""No state of the config means fewer scratch roots."""

import pytest

ROOTS = "scratch: {roots: [.notes]}\n"
SECRET = ".notes/a.md"


@pytest.fixture
def ignoring(repo):
    """A guarded clone with a config that git ignores."""
    repo.with_remote().save()
    repo.put({".git/info/exclude": ".guard.yaml\n", ".guard.yaml": ROOTS + "exclude: [skills/]\n"})
    repo.guard("install")
    return repo


def test_an_ignored_config_adds_its_roots_to_every_check(ignoring):
    ignoring.put({SECRET: "private"})
    assert ignoring.rules() == ignoring.rules(".notes") == ["scratch-not-ignored"]
    ignoring.git("checkout", "-qb", "side")
    ignoring.git("add", "-A")
    assert ignoring.rules("--staged") == ["scratch-staged"]
    assert SECRET in ignoring.git_fails("commit", "-m", "leak")
    ignoring.save()
    assert ignoring.rules("--range", "main..") == ["scratch-committed"]
    assert SECRET in ignoring.git_fails("push", "origin", "side")
    ignoring.git("checkout", "-q", "main")
    assert SECRET in ignoring.guard("scratch", "audit", code=1).out
    assert SECRET in ignoring.git_fails("merge", "--no-ff", "side")


def test_an_ignored_config_weakens_nothing(ignoring):
    ignoring.add({"skills/kiln/SKILL.md": "broken"})
    assert ignoring.rules("--staged") == ["skill-frontmatter"]


def test_an_ignored_config_guards_a_linked_worktree(ignoring):
    ignoring.git("worktree", "add", "-q", "../linked")
    linked = ignoring.at("../linked")
    linked.add({SECRET: "private"})
    assert SECRET in linked.git_fails("commit", "-m", "leak")


def test_an_ignored_config_guards_a_push_from_outside_the_working_tree(ignoring):
    ignoring.save({SECRET: "private"})
    assert SECRET in ignoring.at(".git").git_fails("push", "origin", "main")
    assert SECRET in ignoring.at("..").git_fails(f"--git-dir={ignoring.root}/.git", "push", "origin", "main")


def test_an_ignored_config_that_cannot_be_read_stops_the_commit(ignoring):
    ignoring.put({".guard.yaml": ROOTS + "exlude: []\n"})
    assert "exlude" in ignoring.guard("hook", "pre-commit", code=2).err


@pytest.fixture
def old_branch(repo):
    """A guarded clone with a branch that is older than the config, and holds what that calls scratch."""
    repo.with_remote().save()
    repo.publish("main", "main:done")
    repo.git("checkout", "-qb", "old")
    repo.save({SECRET: "private"})
    repo.git("checkout", "-q", "main")
    repo.save({".guard.yaml": ROOTS})
    repo.guard("install")
    return repo


@pytest.mark.parametrize(
    ("staged", "on_disk", "said"),
    [
        pytest.param(ROOTS, ROOTS, SECRET, id="as committed"),
        pytest.param(ROOTS, "", SECRET, id="emptied on disk"),
        pytest.param("", ROOTS, SECRET, id="emptied in the index"),
        pytest.param(ROOTS + "exlude: []\n", ROOTS, "in git's index", id="broken in the index"),
        pytest.param(ROOTS, "<<<<<<< ours\n" + ROOTS, ".guard.yaml:", id="broken on disk"),
    ],
)
def test_a_branch_that_is_older_than_the_config_is_held_to_its_roots(old_branch, staged, on_disk, said):
    old_branch.add({".guard.yaml": staged})
    old_branch.put({".guard.yaml": on_disk})
    assert said in old_branch.git_fails("push", "origin", "old")


@pytest.mark.parametrize("where", ["refs/heads/tooling", "refs/remotes/origin/main"])
def test_a_root_that_only_another_branch_declares_guards_the_checked_out_one(old_branch, where):
    old_branch.git("update-ref", where, "main")
    old_branch.git("checkout", "-q", "old")
    old_branch.git("branch", "-D", "main")
    said = old_branch.git_fails("push", "origin", "old")
    assert SECRET in said and where in said
    assert SECRET in old_branch.guard("scratch", "audit", code=1).out


def test_the_roots_of_a_colleagues_branch_do_not_count(old_branch):
    old_branch.publish("main:theirs")
    old_branch.git("checkout", "-q", "old")
    old_branch.git("branch", "-D", "main")
    old_branch.git("push", "origin", "old")


def test_a_root_may_be_removed_although_other_branches_still_have_it(old_branch):
    old_branch.publish()
    old_branch.git("checkout", "-qb", "sharing")
    old_branch.save({".guard.yaml": "", SECRET: "shared from now on"})
    old_branch.git("checkout", "-q", "main")
    old_branch.save({"later.txt": ""})
    old_branch.git("checkout", "-q", "sharing")
    old_branch.git("push", "origin", "sharing")


@pytest.mark.parametrize(
    ("config", "code"),
    [pytest.param("exlude: []\n", 0, id="without roots"), pytest.param(ROOTS + "exlude: []\n", 1, id="with roots")],
)
def test_another_branchs_broken_config_stops_a_push_only_if_it_may_hold_roots(old_branch, config, code):
    old_branch.save({".guard.yaml": config})
    old_branch.git("checkout", "-q", "old")
    said = old_branch.call("git", "push", "origin", "old", code=code).all
    assert ("in refs/heads/main" in said) == bool(code)


def test_a_push_that_only_deletes_needs_no_config(old_branch):
    old_branch.put({".guard.yaml": "["})
    old_branch.git("push", "origin", ":done")


def test_the_roots_of_a_pushed_branch_count_although_tracking_refs_hold_it(old_branch):
    old_branch.git("merge", "-q", "--no-verify", "old")
    old_branch.publish()
    old_branch.git("checkout", "-q", "origin/done")
    old_branch.git("init", "-q", "--bare", "../public.git")
    old_branch.git("remote", "set-url", "origin", "../public.git")
    assert SECRET in old_branch.git_fails("push", "origin", "main:release")


def test_an_old_tags_broken_config_matters_only_to_a_remote_that_lacks_it(repo):
    broken = repo.with_remote().save({".guard.yaml": "exlude: []\n"})
    repo.git("tag", "v1")
    repo.save({".guard.yaml": ""})
    repo.publish()
    repo.guard("install")
    repo.save()
    repo.git("push", "origin", "main", "v1")
    repo.git("init", "-q", "--bare", "../public.git")
    repo.git("remote", "set-url", "origin", "../public.git")
    assert f"in commit {broken[:12]}" in repo.git_fails("push", "origin", "v1")


def test_a_merge_whose_config_cannot_be_read_may_add_no_path_of_its_own(repo):
    repo.save()
    other = repo.clone()
    other.save({".guard.yaml": ROOTS + "key-of-a-newer-guard: true\n"})
    repo.save({"a.txt": ""})
    repo.guard("install")
    repo.git("pull", "--no-rebase", "--no-commit", "../clone", "main")
    repo.add({SECRET: "private"})
    assert "key-of-a-newer-guard" in repo.git_fails("commit", "--no-edit")
