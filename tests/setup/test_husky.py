import json
import shutil

import pytest
from setup.hooking import (
    assert_guarded,
    assert_merge_and_am_guarded,
    follow_advice,
    refuses_push,
    refuses_scratch,
    set_up,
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


def generated_files(repo):
    return {path.name: (path.read_text(), path.stat().st_mode) for path in (repo.root / ".husky/_").iterdir()}


def test_guard_outlives_npm_install_and_the_teams_lines_keep_their_effect(husky):
    husky.put({".husky/pre-commit": "test ! -e ../refuse && echo fine", ".husky/pre-push": "cat > ../refs\n"})
    before = generated_files(husky)
    written(husky)
    assert generated_files(husky) == before
    husky.call("husky")
    assert_guarded(husky)
    husky.git("push", "-q")
    assert "refs/heads/main" in husky.read("../refs")
    husky.put({"../refuse": ""})
    husky.git_fails("commit", "--allow-empty", "-m", "x")
    assert_merge_and_am_guarded(husky)


def test_a_teammate_is_guarded_and_stopped_without_guard(husky):
    set_up(husky)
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
    set_up(husky)
    husky.git("worktree", "add", "-q", "../new")
    for worktree in (husky.at("../older"), husky.at("../new")):
        assert refuses_scratch(worktree)
        assert refuses_push(worktree)
        assert worktree.git("status", "--porcelain") == ""
    husky.at("../new").call("husky")
    assert generated_files(husky.at("../new")) == generated_files(husky)
    assert stage_of(husky.at("../new"), "pre-push")["through"].endswith("husky (.husky/pre-push)")
    husky.guard("uninstall")
    assert not (husky.root / "../older/.husky/_").exists()


def test_doctor_sees_husky_turned_off(husky):
    set_up(husky)
    husky.put({"../home/.config/husky/init.sh": "export HUSKY=0\n"})
    assert "init.sh turns husky off" in stage_of(husky, "pre-commit")["problem"]
    husky.env["HUSKY"] = "0"
    assert stage_of(husky, "pre-commit")["fix"] == "unset HUSKY"


def test_uninstall_edits_the_teams_scripts_only_when_asked(husky):
    husky.save({".husky/pre-commit": "true # ours\r\n"})
    set_up(husky)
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


def test_only_husky_fills_its_folder_in_the_main_checkout(husky):
    set_up(husky)
    shutil.rmtree(husky.root / ".husky/_")
    assert "To mend: npx husky .husky && guard init" in without(husky, "husky").guard("init", "--write", code=1).out
    assert not (husky.root / ".husky/_").exists()
    follow_advice(husky, "pre-commit")
    assert refuses_scratch(husky)


@pytest.mark.parametrize(
    ("package", "prepare", "scripts"),
    [
        pytest.param("package.json", "husky || true", ".husky", id="optional"),
        pytest.param("package.json", "is-ci || husky install .config/husky", ".config/husky", id="own-folder"),
        pytest.param("package.json", "node .husky/install.mjs", ".husky", id="script"),
        pytest.param("web/package.json", "cd .. && husky web/.husky", "web/.husky", id="below-the-root"),
    ],
)
def test_husky_is_known_from_the_package_before_it_is_installed(repo, package, prepare, scripts):
    repo.put({package: json.dumps({"scripts": {"prepare": prepare}})})
    assert f"Create the executable {scripts}/pre-push:" in repo.guard("init", code=1).out
