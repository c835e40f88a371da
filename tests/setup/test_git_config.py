"""Hooks in git's config."""

import pytest
from setup.hooking import assert_guarded, follow_advice, leaking_branch, refuses_push, stage_of, without
from support import KILN, NOTES, skill_md

LOCAL = """repos:
- repo: local
  hooks:
  - {id: guard, name: guard, entry: guard hook runner, language: system, always_run: true, verbose: true}
"""


def test_the_push_is_guarded_whatever_becomes_of_the_files(new_git):
    before = new_git.read(".git/config")
    new_git.guard("init")
    new_git.git("config", "core.hooksPath", "elsewhere")
    assert refuses_push(without(new_git, "guard"))
    assert stage_of(new_git, "pre-push")["through"] == "git's config"
    assert not stage_of(new_git, "pre-commit")["runs"]
    new_git.git("config", "--unset", "core.hooksPath")
    new_git.guard("uninstall")
    assert new_git.read(".git/config") == before


@pytest.mark.parametrize("runner", ["pre-commit", "prek"])
def test_nothing_is_checked_twice_and_a_repeated_push_is_checked_again(new_git, runner):
    new_git.save({".pre-commit-config.yaml": LOCAL})
    new_git.call(runner, "install", "--hook-type=pre-commit", "--hook-type=pre-push")
    new_git.guard("init")
    new_git.add({KILN: skill_md(body="See [this](gone.md).\n")})
    assert new_git.call("git", "commit", "-m", "x").all.count("[skill-broken-link]") == 1
    assert new_git.call("git", "push").all.count("[skill-broken-link]") == 1
    leaking_branch(new_git)
    once = new_git.git_fails("push", "origin", "leak")
    assert NOTES in once
    assert once.count("[scratch-") == 1
    assert new_git.git_fails("push", "origin", "leak").count("[scratch-") == 1


def test_a_runner_in_the_config_is_recognised(new_git):
    new_git.save({".pre-commit-config.yaml": LOCAL})
    new_git.call("prek", "install")
    new_git.guard("init")
    assert not (new_git.root / ".git/hooks/pre-commit").exists()
    assert stage_of(new_git, "pre-commit")["through"] == "prek"
    assert_guarded(new_git)


def test_doctor_sees_a_stage_turned_off_and_its_advice_works(new_git):
    new_git.guard("init")
    new_git.git("config", "--global", "hook.pre-push.enabled", "false")
    follow_advice(new_git, "pre-push")
    assert_guarded(new_git)


def test_a_pass_left_by_one_push_is_not_taken_by_the_next(new_git):
    new_git.guard("init")
    new_git.save({"drafts/idea.md": "private"})
    new_git.git("-c", "core.hooksPath=elsewhere", "push", "--dry-run")
    new_git.add({".guard.yaml": "scratch: {roots: [drafts]}\n"})
    assert "drafts/idea.md" in new_git.git_fails("-c", "hook.frugal-guard.enabled=false", "push")
