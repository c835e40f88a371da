import pytest
from setup.hooking import (
    assert_guarded,
    assert_merge_and_am_guarded,
    refuses_push,
    refuses_scratch,
    stage_of,
    use,
    without,
    written,
)


@pytest.fixture
def husky(published, tool):
    use(published, tool("husky"))
    published.call("husky")
    return published


def test_guard_outlives_npm_install_and_the_teams_lines_keep_their_effect(husky):
    husky.put({".husky/pre-commit": "test ! -e ../refuse && echo fine", ".husky/pre-push": "cat > ../refs\n"})
    written(husky)
    husky.call("husky")
    assert_guarded(husky)
    husky.git("push", "-q")
    assert "refs/heads/main" in husky.read("../refs")
    husky.put({"../refuse": ""})
    husky.git_fails("commit", "--allow-empty", "-m", "x")
    assert_merge_and_am_guarded(husky)


def test_a_teammate_is_guarded_and_stopped_without_guard(husky):
    written(husky)
    teammate = husky.clone()
    teammate.call("husky")
    assert_guarded(teammate)
    lacking = without(teammate, "guard")
    assert "not found" in lacking.git_fails("commit", "--allow-empty", "-m", "x")
    lacking.git("checkout", "-qb", "side")


def test_a_fresh_clone_is_guarded_before_and_after_npm_install(published, tool):
    published.put({".husky/pre-commit": "true\n"})
    written(published)
    assert_guarded(published)
    use(published, tool("husky"))
    published.call("husky")
    assert_guarded(published)


def test_new_and_older_worktrees_are_guarded_before_npm_install(husky):
    husky.git("worktree", "add", "-q", "../older")
    written(husky)
    husky.git("worktree", "add", "-q", "../new")
    for worktree in (husky.at("../older"), husky.at("../new")):
        assert refuses_scratch(worktree)
        assert refuses_push(worktree)
        assert worktree.git("status", "--porcelain") == ""
    husky.at("../new").call("husky")
    assert stage_of(husky.at("../new"), "pre-push")["through"].endswith("husky (.husky/pre-push)")
    husky.guard("uninstall")
    assert not (husky.root / "../older/.husky/_").exists()


def test_doctor_sees_husky_turned_off(husky):
    written(husky)
    husky.put({"../home/.config/husky/init.sh": "export HUSKY=0\n"})
    assert "init.sh turns husky off" in stage_of(husky, "pre-commit")["problem"]
    husky.env["HUSKY"] = "0"
    assert stage_of(husky, "pre-commit")["fix"] == "unset HUSKY"


def test_uninstall_edits_the_teams_scripts_only_when_asked(husky):
    husky.put({".husky/pre-commit": "true # ours\r\n"})
    written(husky)
    assert "--write" in husky.guard("uninstall").out
    assert refuses_scratch(husky)
    husky.guard("uninstall", "--write")
    assert husky.git("diff", "--name-only", "HEAD~1") == ""


def test_init_mends_huskys_own_hooks(husky):
    husky.guard("init", "--write")
    (husky.root / ".husky/_/pre-commit").chmod(0o644)
    (husky.root / ".husky/_/pre-merge-commit").unlink()
    husky.guard("doctor", code=1)
    husky.guard("init")
    assert refuses_scratch(husky)
