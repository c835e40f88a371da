import os

import pytest
from setup.hooking import (
    assert_guarded,
    assert_merge_and_am_guarded,
    executable,
    follow_advice,
    refuses_push,
    refuses_scratch,
    set_up,
    stage_of,
    use,
    without,
    written,
)
from support import NOTES

YAML = "# ours\npre-commit:\n  commands:\n    a: {run: echo team} # ours too\n"
BY_HAND = "pre-push: {scripts: {guard.sh: {runner: sh, use_stdin: true}}}\n"
CONFIGS = {
    "lefthook.yml": YAML,
    ".lefthook.yaml": "source_dir: tools\npre-commit:\n  piped: true\n  jobs:\n  - run: echo team\n    name: team\n",
    ".config/lefthook.toml": '# ours\n[pre-commit.commands.a]\nrun = "echo team" # ours too\n',
    "lefthook.yaml": "pre-commit: &both # ours\n  commands: {a: {run: echo team}}\npre-push: *both\n",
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
    set_up(lefthook)
    assert lefthook.read(name).count("ours") == CONFIGS[name].count("ours")
    lefthook.call("lefthook", "validate")
    assert not list((lefthook.root / ".git/hooks").glob("*.old"))
    lefthook.add({NOTES: "private"})
    said = lefthook.git_fails("commit", "-m", "x")
    assert NOTES in said
    assert "team" in said
    assert refuses_push(lefthook)


def test_a_teammate_is_guarded_with_nothing_to_push_and_stopped_without_guard(lefthook):
    lefthook.put({"lefthook.yml": YAML})
    written(lefthook)
    lefthook.call("lefthook", "install")
    assert not list((lefthook.root / ".git/hooks").glob("*.old"))
    teammate = lefthook.clone()
    teammate.call("lefthook", "install")
    assert_guarded(teammate)
    assert "not found" in without(teammate, "guard").git_fails("commit", "--allow-empty", "-m", "x")
    assert_merge_and_am_guarded(teammate)


def test_a_hook_of_the_users_is_not_pushed_aside(lefthook):
    lefthook.put({"lefthook.yml": YAML})
    lefthook.call("lefthook", "install")
    executable(lefthook, ".git/hooks/pre-push", "#!/bin/sh\necho mine\n")
    set_up(lefthook)
    assert_guarded(lefthook)
    assert "mine" in lefthook.git("push")


def test_plain_hooks_stand_in_until_lefthook_is_there(lefthook):
    lefthook.put({"lefthook.yml": YAML})
    set_up(without(lefthook, "lefthook"))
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
    lefthook.put({"lefthook.yml": BY_HAND, ".lefthook/pre-push/guard.sh": 'guard hook pre-push "$@"\n'})
    lefthook.call("lefthook", "install")
    assert stage_of(lefthook, "pre-push")["runs"]
    lefthook.put({"lefthook-local.yml": local + "\n"})
    stage = stage_of(lefthook, "pre-push")
    assert problem in stage["problem"]
    lefthook.env["EDITOR"] = "cat"
    assert local in lefthook.call("sh", "-c", stage["fix"]).out


def test_a_push_from_an_older_branch_is_guarded_in_each_worktree_until_uninstall(lefthook):
    lefthook.save({"lefthook.yml": YAML})
    lefthook.git("branch", "older")
    set_up(lefthook)
    assert refuses_push(lefthook)
    assert lefthook.git_fails("push", "origin", "leak").count("[scratch-") == 1
    lefthook.git("worktree", "add", "-q", "--detach", "../linked", "older")
    lefthook.git("checkout", "-q", "older")
    assert stage_of(lefthook, "pre-push")["runs"]
    for checkout in (lefthook, lefthook.at("../linked")):
        assert refuses_push(checkout)
        assert checkout.git("status", "--porcelain") == ""
    lefthook.guard("uninstall")
    assert lefthook.at("../linked").git("status", "--porcelain", "--ignored") == ""


def test_the_users_own_local_config_changes_only_when_asked(lefthook):
    lefthook.save({"lefthook.yml": YAML, ".gitignore": "*-local.yml\n"})
    lefthook.git("branch", "older")
    set_up(lefthook)
    lefthook.put({".lefthook-local.yml": "colors: false\n"})
    assert "to `extends` in .lefthook-local.yml" in lefthook.guard("init").out
    assert lefthook.read(".lefthook-local.yml") == "colors: false\n"
    lefthook.guard("init", "--write")
    lefthook.git("checkout", "-q", "older")
    assert refuses_push(lefthook)


def test_init_names_a_script_that_git_would_keep_from_teammates(lefthook):
    lefthook.put({"lefthook.yml": YAML, ".gitignore": "pre-push/\n"})
    assert "git add -f .lefthook/pre-push/guard.sh\n" in lefthook.guard("init", "--write").out


def test_an_entry_that_is_taken_out_of_the_config_is_missed(lefthook):
    lefthook.put({"lefthook.yml": YAML})
    set_up(lefthook)
    lefthook.put({"lefthook.yml": YAML})
    assert "pre-push" in lefthook.guard("check").err
    follow_advice(lefthook, "pre-push")
    assert lefthook.git("status", "--porcelain") == ""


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
