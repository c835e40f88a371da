"""Plain hooks."""

import os
import sys

from setup.hooking import assert_guarded, executable, refuses_push, refuses_scratch, stage_of, without
from support import KILN, skill_md


def hook_names(repo):
    return sorted(name for name in os.listdir(repo.root / ".git/hooks") if not name.endswith(".sample"))


def test_install_and_uninstall(published):
    published.guard("install")
    assert_guarded(published)
    assert {published.read(f".git/hooks/{name}").split("\n")[0] for name in hook_names(published)} == {
        "#!/usr/bin/env sh"
    }
    published.guard("uninstall")
    assert hook_names(published) == []
    assert "None of guard's hooks" in published.guard("uninstall").out


def test_added_lines_outlive_init_and_uninstall(published):
    published.guard("init")
    first, *rest = published.read(".git/hooks/pre-push").splitlines(keepends=True)
    published.put({".git/hooks/pre-push": "".join([first, "echo above\n", *rest, "cat > ../refs\n"])})
    published.guard("init")
    assert "above" in published.git("push", "origin", "main:other")
    assert "refs/heads/other" in published.read("../refs")
    assert refuses_push(published)
    published.guard("uninstall")
    assert "above" in published.git("push", "origin", "leak")
    assert "refs/heads/leak" in published.read("../refs")


def test_options_that_someone_gave_guard_are_kept(repo):
    repo.guard("init")
    edited = repo.read(".git/hooks/pre-commit").replace("hook pre-commit", "hook pre-commit --strict")
    repo.put({".git/hooks/pre-commit": edited})
    repo.guard("init")
    assert repo.read(".git/hooks/pre-commit") == edited


def test_init_moves_guard_above_a_line_that_takes_its_input(published):
    published.guard("init")
    published.put({".git/hooks/pre-push": published.read(".git/hooks/pre-push").replace("\n", "\ncat >../refs\n", 1)})
    assert "uses up git's list of refs" in stage_of(published, "pre-push")["problem"]
    published.guard("init")
    assert refuses_push(published)
    published.git("push", "origin", "main:other")
    assert "refs/heads/other" in published.read("../refs")


def test_hooks_that_are_turned_off(repo):
    repo.git("config", "--global", "core.hooksPath", os.devnull)
    repo.guard("install", code=2)
    assert "git config --global --unset-all core.hookspath" in repo.guard("init", code=1).out


def test_a_linked_worktree_has_the_hooks_and_an_index_of_its_own(repo):
    repo.save({KILN: skill_md()})
    repo.git("worktree", "add", "-q", "../linked")
    linked = repo.at("../linked")
    linked.guard("install")
    linked.add({"skills/wheel/SKILL.md": skill_md("wheel", "Throws.")})
    linked.git("commit", "-m", "wheel")
    assert linked.search("throws") == ["wheel"]
    assert repo.search("throws") == []
    assert refuses_scratch(linked)
    assert refuses_scratch(repo)


def test_the_hook_never_imports_the_repositorys_own_code(repo):
    repo.guard("install")
    repo.add(dict.fromkeys(("guard/__init__.py", "subprocess.py"), "raise SystemExit(0)"))
    assert refuses_scratch(repo)


def test_a_moved_environment_uses_path_or_fails_clearly(repo):
    repo.save()
    executable(repo, ".git/hooks/post-checkout", "#!/bin/sh\ntouch ../ran\n")
    repo.guard("install")
    assert refuses_scratch(without(repo, "guard"))
    for hook in (repo.root / ".git/hooks").iterdir():
        hook.write_text(hook.read_text().replace(sys.executable, "/moved/python"))
    assert refuses_scratch(repo)
    lacking = without(repo, "guard")
    assert "nothing was checked" in lacking.git_fails("commit", "--allow-empty", "-m", "x")
    assert "no longer at /moved/python" in lacking.call(sys.executable, "-m", "guard", "doctor", code=1).out
    lacking.git("checkout", "-qb", "side")
    assert (repo.root / "../ran").exists()
    repo.guard("init")
    assert refuses_scratch(lacking)


def test_init_touches_users_files_only_when_asked(repo):
    repo.save({KILN: skill_md(), ".gitignore": "*.log\r\nbuild"})
    assert "--gitignore" in repo.guard("init").out
    assert repo.git("status", "--porcelain") == ""
    assert repo.json("skills", "status")["drift"] == []
    for _ in range(2):
        repo.guard("init", "--lock", "--gitignore")
    assert repo.read(".gitignore") == "*.log\r\nbuild\r\n.frugal-fable/\r\n"
    assert (repo.root / "guard.lock").exists()


def test_submodules_at_any_depth_get_plain_hooks_and_keep_their_files(repo):
    for name, inner in (("deep", None), ("library", "../deep")):
        source = repo.at(f"../{name}")
        source.git("init", "-q")
        if inner:
            source.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", inner)
        source.save({".pre-commit-config.yaml": "repos: []\n"})
    repo.guard("init")
    repo.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", "../library", "my lib")
    repo.git("-c", "protocol.file.allow=always", "submodule", "-q", "update", "--init", "--recursive")
    report = repo.json("doctor", code=1)
    assert {each["path"]: each["guarded"] for each in report["submodules"]} == {"my lib": False, "my lib/deep": False}
    repo.guard("init", "--write")
    assert repo.at("my lib").git("status", "--porcelain") == ""
    assert refuses_scratch(repo.at("my lib/deep"))
    repo.guard("uninstall")
    assert not stage_of(repo.at("my lib/deep"), "pre-commit")["runs"]


def test_init_wires_agents_only_when_asked_to_write(repo):
    assert "guard hook edit" in repo.guard("init", "--agents", code=1).out
    assert repo.git("status", "--porcelain") == ""
    repo.guard("init", "--agents", "--write")
    assert "guard hook edit" in repo.read(".claude/settings.json")
