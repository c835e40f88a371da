import os
import re
import shutil
import sys

import pytest
from support import KILN, NOTES, Symlink, skill_md


def executable(repo, path, script):
    repo.put({path: script})
    (repo.root / path).chmod(0o755)


def refuses_scratch(repo):
    repo.add({NOTES: "private"})
    return NOTES in repo.git_fails("commit", "-m", "x")


def test_an_earlier_hook_gets_its_input_can_refuse_and_comes_back(repo):
    script = '#!/bin/sh\n{ basename "$0"; echo "$1"; cat; } > ../seen\ntest ! -e ../refuse\n'
    executable(repo, ".git/hooks/pre-push", script)
    before = sorted(os.listdir(repo.root / ".git/hooks"))
    repo.with_remote().guard("install")
    repo.guard("install")
    commit = repo.save()
    repo.git("push", "origin", "main")
    assert repo.read("../seen") == f"pre-push\norigin\nrefs/heads/main {commit} refs/heads/main {'0' * 40}\n"
    repo.put({"../refuse": ""})
    repo.git_fails("push", "origin", "main:other")
    repo.guard("uninstall")
    repo.guard("uninstall")
    assert sorted(os.listdir(repo.root / ".git/hooks")) == before and repo.read(".git/hooks/pre-push") == script


def test_a_linked_hook_stays_a_link_and_its_target_is_untouched(repo):
    executable(repo, "tools/hook", "#!/bin/sh\ntouch ../ran\n")
    repo.put({".git/hooks/pre-commit": Symlink("../../tools/hook")})
    repo.guard("install")
    assert refuses_scratch(repo) and (repo.root / "../ran").exists()
    repo.guard("uninstall")
    assert os.readlink(repo.root / ".git/hooks/pre-commit") == "../../tools/hook"
    assert "guard" not in repo.read("tools/hook")


def test_no_earlier_hook_is_lost_when_ours_was_overwritten(repo):
    for version in ("first", "second"):
        executable(repo, ".git/hooks/pre-commit", f"#!/bin/sh\n# {version}\n")
        repo.guard("install")
    kept = [path.read_text() for path in sorted((repo.root / ".git/hooks").glob("pre-commit.before*"))]
    assert kept == ["#!/bin/sh\n# second\n", "#!/bin/sh\n# first\n"]


@pytest.mark.parametrize(
    "script",
    [
        '#!/usr/bin/env bash\ntouch "$(dirname "${BASH_SOURCE[0]}")/$(basename "$0").ran"\n',
        '#!/usr/bin/env bash\n[[ "${BASH_SOURCE[0]}" == "$0" ]] && touch .git/hooks/pre-commit.ran\n',
        '#!/bin/sh\n[ -n "$BASH" ] || exec bash "$0" "$@"\nbasename "$0" > .git/hooks/pre-commit.ran\n',
        '#!/usr/bin/env python\nimport sys\nif __name__ == "__main__":\n    open(sys.argv[0] + ".ran", "w")\n',
    ],
)
def test_an_earlier_hook_that_looks_at_its_name_still_works(repo, script):
    executable(repo, ".git/hooks/pre-commit", script)
    repo.guard("install")
    assert refuses_scratch(repo) and (repo.root / ".git/hooks/pre-commit.ran").exists()


def test_a_wrapper_around_our_hook_does_not_loop(repo):
    repo.guard("install")
    (repo.root / ".git/hooks/pre-commit").rename(repo.root / ".git/hooks/old")
    executable(repo, ".git/hooks/pre-commit", "#!/bin/sh\nexec .git/hooks/old\n")
    repo.guard("install")
    assert refuses_scratch(repo)


def test_hooks_path(repo):
    repo.save()
    repo.git("worktree", "add", "-q", "../linked")
    repo.git("config", "core.hooksPath", "")
    repo.guard("install", code=2)
    repo.git("config", "core.hooksPath", "my hooks")
    repo.at("deep/er").guard("install")
    assert (
        (repo.root / "my hooks/pre-push").exists() and refuses_scratch(repo) and refuses_scratch(repo.at("../linked"))
    )


def test_a_linked_worktree_has_the_hooks_and_an_index_of_its_own(repo):
    repo.save({KILN: skill_md()})
    repo.git("worktree", "add", "-q", "../linked")
    linked = repo.at("../linked")
    linked.guard("install")
    linked.add({"skills/wheel/SKILL.md": skill_md("wheel", "Throws.")})
    linked.git("commit", "-m", "wheel")
    assert (linked.search("throws"), repo.search("throws")) == (["wheel"], [])
    assert refuses_scratch(linked) and refuses_scratch(repo)


def test_the_hook_never_imports_the_repositorys_own_code(repo):
    repo.guard("install")
    repo.add(dict.fromkeys(("guard/__init__.py", "subprocess.py"), "raise SystemExit(0)"))
    assert refuses_scratch(repo)


def test_a_moved_environment_uses_path_or_fails_clearly(repo):
    repo.save()
    repo.guard("install")
    for hook in (repo.root / ".git/hooks").iterdir():
        hook.write_text(hook.read_text().replace(sys.executable, "/moved/python"))
    assert refuses_scratch(repo)
    repo.env["PATH"] = os.pathsep.join({os.path.dirname(shutil.which(name)) for name in ("git", "grep", "cat")})
    repo.git("reset", "-q")
    assert "nothing was checked" in repo.git_fails("commit", "--allow-empty", "-m", "x")
    repo.git("checkout", "-qb", "side")


def test_init_touches_users_files_only_when_asked(repo):
    repo.save({KILN: skill_md(), ".gitignore": "*.log\r\nbuild"})
    assert "--gitignore" in repo.guard("init").out
    assert repo.git("status", "--porcelain") == "" and repo.json("skills", "status")["drift"] == []
    for _ in range(2):
        repo.guard("init", "--lock", "--gitignore")
    assert repo.read(".gitignore") == "*.log\r\nbuild\r\n.frugal-fable/\r\n"
    assert "skills/kiln" in repo.read("guard.lock") and refuses_scratch(repo)


@pytest.mark.parametrize(
    ("name", "start"), [(".pre-commit-config.yaml", "repos:\n- {repo: local, hooks: []}\n"), ("prek.toml", "")]
)
def test_the_lines_that_init_prints_work(repo, release, name, start):
    repo.save({name: start})
    lines = repo.guard("init").out.split("\n\n")[1]
    assert repo.read(name) == start
    # They name the commit that guard was installed from, which need not be the code under test.
    for key, value in {"repo": release.root, "rev": release.git("rev-parse", "HEAD")}.items():
        lines = re.sub(rf'(?m)\b({key}(:| =)) (?!"?local).*$', rf'\1 "{value}"', lines)
    repo.save({name: start + lines + "\n]broken"})
    repo.guard("init", code=3)
    repo.save({name: start + lines + "\n"})
    repo.guard("init")
    assert refuses_scratch(repo)
    assert "Written by `guard install`" in repo.read(".git/hooks/pre-push.legacy")
