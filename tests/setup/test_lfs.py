"""git-lfs uploads in its own pre-push hook, so guard has to refuse before that."""

import pytest
from setup.hooking import install_release, set_up, stage_of, use

SECRET = ".frugal-fable/dump.bin"


def uploaded(repo):
    return [path.read_text() for path in (repo.root / "../origin.git/lfs/objects").glob("*/*/*")]


def use_lfs(repo, tool):
    use(repo, tool("git-lfs"))
    repo.git("remote", "set-url", "origin", f"file://{repo.root.parent}/origin.git")
    repo.git("lfs", "install")
    repo.git("lfs", "track", "*.bin")
    repo.git("add", "-A")
    repo.save()


@pytest.mark.parametrize("manager", ["plain", "new-git", "pre-commit", "husky", "lefthook"])
def test_a_refused_push_uploads_nothing_and_a_good_one_does(published, tool, request, manager):
    repo = published
    if manager == "new-git":
        request.getfixturevalue("new_git")
    use_lfs(repo, tool)
    if manager == "pre-commit":
        hook = "{id: guard, name: guard, entry: guard hook runner --strict, language: system, always_run: true}"
        repo.put({".pre-commit-config.yaml": f"repos: [{{repo: local, hooks: [{hook}]}}]\n"})
    elif manager == "husky":
        use(repo, tool("husky"))
        repo.call("husky")
        repo.put({".husky/pre-push": 'git lfs pre-push "$@"\n'})
    elif manager == "lefthook":
        use(repo, tool("lefthook"))
        repo.put({"lefthook.yml": "pre-push:\n  commands:\n    a: {run: 'true'}\n"})
        repo.call("lefthook", "install")
    repo.guard("init", "--write")
    repo.git("add", "-A")
    repo.save({"picture.bin": "public"})
    repo.git("push", "-q")
    assert uploaded(repo) == ["public"]
    repo.save({SECRET: "private"})
    assert SECRET in repo.git_fails("push")
    assert uploaded(repo) == ["public"]


def test_lefthook_uploads_only_after_guard_on_an_older_branch_too(published, tool):
    use_lfs(published, tool)
    use(published, tool("lefthook"))
    published.save({"lefthook.yml": "pre-commit:\n  commands:\n    a: {run: 'true'}\n"})
    published.git("branch", "older")
    set_up(published)
    published.git("checkout", "-q", "older")
    published.save({"picture.bin": "public"})
    published.git("push", "-q", "origin", "older")
    published.save({SECRET: "private"})
    assert SECRET in published.git_fails("push", "origin", "older")
    assert uploaded(published) == ["public"]


def test_doctor_sees_the_upload_although_gits_config_refuses_the_push(new_git, tool):
    use_lfs(new_git, tool)
    new_git.guard("init")
    new_git.git("lfs", "update", "--force")
    assert "git-lfs upload" in stage_of(new_git, "pre-push")["problem"]
    new_git.guard("init")


def test_doctor_sees_that_the_released_hook_uploads_first(published, tool):
    use_lfs(published, tool)
    (published.root / ".git/hooks/pre-push").rename(published.root / ".git/hooks/pre-push.before-guard")
    install_release(published)
    assert "git-lfs upload" in stage_of(published, "pre-push")["problem"]
    published.guard("init")


def test_doctor_sees_an_upload_in_a_lefthook_job(published, tool):
    use(published, tool("lefthook"))
    published.put({"lefthook.yml": "pre-push:\n  commands:\n    lfs: {run: 'git lfs pre-push {0}'}\n"})
    assert "move `git lfs pre-push`" in published.guard("init", "--write", code=1).out
