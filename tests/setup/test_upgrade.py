"""The hooks that release 0.1.0 installed."""

import pytest
from setup.hooking import assert_guarded, executable, install_release, refuses_scratch, set_up, stage_of, use, written

OLD_MARK = "which overwrites edits"


@pytest.mark.parametrize("command", ["init", "install"])
def test_they_work_and_are_brought_up_to_date(published, command):
    install_release(published)
    executable(published, ".git/hooks/pre-commit.before-guard", '#!/bin/sh\nbasename "$0" > ../ran\n')
    assert_guarded(published)
    published.guard(command)
    assert not any(OLD_MARK in path.read_text() for path in (published.root / ".git/hooks").iterdir())
    assert_guarded(published)
    assert published.read("../ran") == "pre-commit\n"


def test_a_line_added_at_the_end_hid_the_refusal_and_is_kept(published):
    install_release(published)
    published.put({".git/hooks/pre-push": published.read(".git/hooks/pre-push") + "echo mine\n"})
    assert "goes on when guard refuses" in stage_of(published, "pre-push")["problem"]
    published.guard("init")
    assert_guarded(published)
    assert "mine" in published.git("push", "origin", "main:other")


def test_a_script_with_lines_woven_into_guards_is_left_alone_and_never_lost(repo):
    install_release(repo)
    edited = repo.read(".git/hooks/pre-commit").replace("python=", 'ls "$here" >/dev/null\npython=')
    repo.put({".git/hooks/pre-commit": edited})
    assert "stays as it is" in repo.guard("init").out
    assert refuses_scratch(repo)
    repo.guard("uninstall")
    assert repo.read(".git/hooks/pre-commit.edited-1") == edited


def test_uninstall_puts_back_the_earlier_hook(repo):
    install_release(repo)
    executable(repo, ".git/hooks/pre-commit.before-guard", "#!/bin/sh\n")
    repo.guard("uninstall")
    assert repo.read(".git/hooks/pre-commit") == "#!/bin/sh\n"
    assert not (repo.root / ".git/hooks/pre-push").exists()


def test_a_tracked_folder_loses_the_path_of_one_machine(published):
    published.git("config", "core.hooksPath", ".githooks")
    install_release(published, ".githooks")
    published.git("add", "-A")
    published.save()
    published.guard("init", "--write")
    assert not any("python" in path.read_text() for path in (published.root / ".githooks").iterdir())
    assert_guarded(published)


def test_they_move_out_of_huskys_generated_folder(published, tool):
    use(published, tool("husky"))
    published.call("husky")
    for path in list((published.root / ".husky/_").glob("p*-*")):
        path.rename(f"{path}.before-guard")
    install_release(published, ".husky/_")
    written(published)
    assert "guard" not in published.read(".husky/_/pre-commit")
    assert_guarded(published)


@pytest.mark.parametrize("runner", ["pre-commit", "prek"])
def test_the_runner_no_longer_fails_the_checkout_of_an_older_branch(published, runner):
    published.git("branch", "older")
    hook = "{id: guard, name: guard, entry: guard hook runner, language: system, always_run: true}"
    published.save({".pre-commit-config.yaml": f"repos: [{{repo: local, hooks: [{hook}]}}]\n"})
    stages = ["pre-commit", "pre-merge-commit", "pre-push", "post-checkout", "post-merge", "post-rewrite"]
    published.call(runner, "install", *(f"--hook-type={stage}" for stage in stages))
    slots = {stage.replace("-", "_"): f"{stage}.legacy" for stage in stages}
    install_release(published, **slots | {"pre_commit": None, "pre_merge_commit": None})
    published.guard("init")
    assert_guarded(published)
    published.git("checkout", "-q", "older")


def test_they_make_way_for_lefthook(published, tool):
    use(published, tool("lefthook"))
    published.put({"lefthook.yml": "pre-commit:\n  commands:\n    a: {run: 'true'}\n"})
    published.call("lefthook", "install")
    (published.root / ".git/hooks/pre-commit").rename(published.root / ".git/hooks/pre-commit.before-guard")
    install_release(published)
    set_up(published)
    assert stage_of(published, "pre-push")["through"].endswith("lefthook (.lefthook/pre-push/guard.sh)")
    assert {path.suffix for path in (published.root / ".git/hooks").iterdir()} <= {"", ".sample"}
    assert_guarded(published)
