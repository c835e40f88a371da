"""Hooks folders other than git's own: tracked, untracked, and shared between repositories."""

import os
import shutil
import sys

from setup.hooking import assert_guarded, executable, follow_advice, refuses_scratch, set_up, stage_of, without, written
from support import KILN, Symlink, skill_md


def test_a_tracked_folder_works_for_a_teammate(published):
    executable(published, ".githooks/pre-commit", "#!/bin/bash\necho in shell\nexit 0\n")
    executable(published, ".githooks/pre-push", "#!/usr/bin/env python\nprint(__file__[-9:], input()[:15])\n")
    published.git("config", "core.hooksPath", ".githooks")
    written(published)
    teammate = published.clone()
    teammate.git("config", "core.hooksPath", ".githooks")
    assert_guarded(teammate)
    assert "in shell" in teammate.call("git", "commit", "--allow-empty", "-m", "x").all
    assert "/pre-push refs/heads/main" in teammate.git("push", "origin", "main:other")
    assert teammate.git("status", "--porcelain") == ""
    assert "not found" in without(teammate, "guard").git_fails("commit", "--allow-empty", "-m", "x")
    assert (
        "`guard` is not found" in without(teammate, "guard").call(sys.executable, "-m", "guard", "doctor", code=1).out
    )


def test_a_link_from_gits_folder_into_the_tree_is_a_tracked_folder(published):
    executable(published, "hooks/pre-commit", "#!/bin/sh\n")
    shutil.rmtree(published.root / ".git/hooks")
    published.put({".git/hooks": Symlink("../hooks")})
    written(published)
    assert_guarded(published)
    published.guard("uninstall")
    assert published.git("status", "--porcelain") == ""


def test_a_worktree_on_a_branch_without_the_folder(published):
    published.git("branch", "older")
    executable(published, ".githooks/pre-commit", "#!/bin/sh\n")
    published.git("config", "core.hooksPath", ".githooks")
    set_up(published)
    published.git("worktree", "add", "-q", "../linked", "older")
    linked = published.at("../linked")
    assert refuses_scratch(linked)
    linked.git("merge", "-q", "main")
    linked.guard("init", "--write")
    assert linked.git("status", "--porcelain", "--ignored") == ""


def test_an_untracked_folder_is_filled_in_every_worktree(repo):
    repo.save()
    repo.git("worktree", "add", "-q", "../linked")
    repo.git("config", "core.hooksPath", "my hooks")
    repo.at("deep/er").guard("install")
    assert sys.executable not in repo.read("my hooks/pre-push")
    assert refuses_scratch(repo)
    assert refuses_scratch(repo.at("../linked"))


def test_a_shared_folder_changes_only_when_asked(repo):
    shared = repo.root.parent / "shared hooks"
    executable(repo, shared / "pre-commit", "#!/bin/sh\ntouch ../ran\n")
    repo.git("config", "--global", "core.hooksPath", str(shared))
    other = repo.at("../other")
    other.git("init", "-q")
    for command in ("init", "install"):
        assert "--write" in repo.guard(command, code=1).out
    assert os.listdir(shared) == ["pre-commit"]
    repo.guard("init", "--write")
    for hook in shared.iterdir():  # as if another installation of guard had written them
        hook.write_text(hook.read_text().replace(sys.executable, sys.executable.replace("/bin/", "/bin/./")))
    other.guard("init")
    assert "others use too" in other.guard("uninstall").out
    assert refuses_scratch(without(repo, "guard"))
    assert (repo.root / "../ran").exists()
    other.guard("uninstall", "--write")
    assert os.listdir(shared) == ["pre-commit"]
    assert not stage_of(repo, "pre-commit")["runs"]


def test_a_shared_folder_among_dotfiles_gets_no_path_of_this_machine(repo):
    repo.at("../dotfiles").git("init", "-q")
    repo.git("config", "--global", "core.hooksPath", str(repo.root.parent / "dotfiles/hooks"))
    repo.guard("init", "--write")
    assert sys.executable not in repo.read("../dotfiles/hooks/pre-commit")
    assert refuses_scratch(repo)


def test_a_relative_path_into_gits_folder_is_no_folder_in_a_worktree(repo):
    repo.save()
    repo.git("config", "core.hooksPath", ".git/hooks")
    repo.guard("init")
    assert "guard doctor" in repo.call("git", "worktree", "add", "-q", "../linked").err
    linked = repo.at("../linked")
    follow_advice(linked, "pre-commit")
    assert refuses_scratch(linked)


def test_husky_8s_line_stays_first_so_that_guard_runs_once(repo):
    restart = '[ -n "$again" ] || { again=1 sh -e "$0"; exit; }\n'
    executable(repo, ".husky/pre-commit", '#!/bin/sh\n# ours\n\n. "$(dirname "$0")/_/husky.sh"\ntrue\n')
    repo.put({".husky/_/husky.sh": restart})
    repo.git("config", "core.hooksPath", ".husky")
    repo.guard("init", "--write")
    repo.add({KILN: skill_md(body="See [this](gone.md).\n")})
    assert repo.call("git", "commit", "-m", "x").all.count("[skill-broken-link]") == 1
    repo.env["HUSKY"] = "0"
    assert stage_of(repo, "pre-commit")["fix"] == "unset HUSKY"
