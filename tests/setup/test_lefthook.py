import os

import pytest
from setup.hooking import (
    assert_guarded,
    assert_merge_and_am_guarded,
    executable,
    refuses_scratch,
    stage_of,
    use,
    without,
    written,
)

YAML = "# ours\npre-commit:\n  commands:\n    a: {run: echo team} # ours too\n"
CONFIGS = {
    "lefthook.yml": YAML,
    ".lefthook.yaml": "source_dir: tools\npre-commit:\n  piped: true\n  jobs:\n  - run: echo team\n",
    ".config/lefthook.toml": '# ours\n[pre-commit.commands.a]\nrun = "echo team" # ours too\n',
    "lefthook.json": '{\n\t"pre-commit": {"commands": {"a": {"run": "echo team"}}}\n}\n',
    "lefthook.jsonc": '{\n  // ours\n  "pre-commit": {"commands": {"a": {"run": "echo team"}}} /* ours too */\n}\n',
}


@pytest.fixture
def lefthook(published, tool):
    use(published, tool("lefthook"))
    return published


@pytest.mark.parametrize("name", CONFIGS)
def test_each_format_from_nothing_to_guarded(lefthook, name):
    lefthook.put({name: CONFIGS[name]})
    written(lefthook)
    assert lefthook.read(name).count("ours") == CONFIGS[name].count("ours")
    lefthook.call("lefthook", "validate")
    lefthook.call("lefthook", "install")
    assert not list((lefthook.root / ".git/hooks").glob("*.old"))
    assert_guarded(lefthook)
    lefthook.add({"notes.txt": ""})
    assert "team" in lefthook.call("git", "commit", "-m", "x").all


def test_a_teammate_is_guarded_with_nothing_to_push_and_stopped_without_guard(lefthook):
    lefthook.put({"lefthook.yml": YAML})
    written(lefthook)
    teammate = lefthook.clone()
    teammate.call("lefthook", "install")
    assert_guarded(teammate)
    assert "not found" in without(teammate, "guard").git_fails("commit", "--allow-empty", "-m", "x")
    assert_merge_and_am_guarded(teammate)


def test_a_hook_of_the_users_is_not_pushed_aside(lefthook):
    lefthook.put({"lefthook.yml": YAML})
    lefthook.call("lefthook", "install")
    executable(lefthook, ".git/hooks/pre-push", "#!/bin/sh\necho mine\n")
    written(lefthook)
    assert_guarded(lefthook)
    assert "mine" in lefthook.git("push")


def test_plain_hooks_stand_in_until_lefthook_is_there(lefthook):
    lefthook.put({"lefthook.yml": YAML})
    written(without(lefthook, "lefthook"))
    assert refuses_scratch(lefthook)
    lefthook.guard("init")
    assert stage_of(lefthook, "pre-commit")["through"].startswith("lefthook")


@pytest.mark.parametrize(
    ("local", "problem"),
    [
        pytest.param("pre-push: {skip: true}", "skips all of pre-push", id="stage-skipped"),
        pytest.param("pre-push: {only: [{ref: release}]}", "only at times", id="one-branch"),
        pytest.param("pre-push: {exclude_tags: [guard.sh]}", "exclude_tags", id="excluded"),
        pytest.param("pre-push: {scripts: {guard.sh: {skip: true}}}", "skips `guard.sh`", id="script-skipped"),
        pytest.param("pre-push: {scripts: {guard.sh: {use_stdin: false}}}", "not told what is pushed", id="no-input"),
        pytest.param("pre-push: [", "lefthook-local.yml:2:1", id="unreadable"),
    ],
)
def test_doctor_reads_the_local_config(lefthook, local, problem):
    lefthook.put({"lefthook.yml": YAML})
    lefthook.guard("init", "--write")
    lefthook.put({"lefthook-local.yml": local + "\n"})
    assert problem in stage_of(lefthook, "pre-push")["problem"]


def test_doctor_on_jobs_written_by_hand(lefthook):
    jobs = "pre-commit: {jobs: [{group: {jobs: [{run: guard hook pre-commit}]}}]}\n"
    push = "pre-push: {commands: {g: {run: 'guard hook pre-push {1} {2}', use_stdin: true}}}\n"
    lefthook.put({"lefthook.yml": "extends: [more/*.yml]\n" + push, "more/a.yml": jobs})
    lefthook.call("lefthook", "install")
    assert refuses_scratch(lefthook)
    assert stage_of(lefthook, "pre-commit")["through"] == "lefthook"
    assert "nothing to push" in stage_of(lefthook, "pre-push")["problem"]
    lefthook.env["LEFTHOOK"] = "0"
    assert stage_of(lefthook, "pre-commit")["fix"] == "unset LEFTHOOK"


def test_doctor_sees_that_lefthook_has_gone(lefthook, tool):
    lefthook.put({"lefthook.yml": YAML})
    lefthook.guard("init", "--write")
    installed_in = os.path.realpath(tool("lefthook")).rpartition("/node_modules/")[0] or str(tool("lefthook"))
    lefthook.put({".git/hooks/pre-commit": lefthook.read(".git/hooks/pre-commit").replace(installed_in, "/gone")})
    assert "lefthook is not found" in stage_of(without(lefthook, "lefthook"), "pre-commit")["problem"]
