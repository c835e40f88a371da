"""A hook that was there before guard's goes on as if nothing had happened."""

import os
import shutil

import pytest
from setup.hooking import executable, refuses_scratch
from support import Symlink

# Each refuses with the text of its neighbour `pre-commit.txt`, which it finds by its own name and folder.
DISPATCHERS = {
    "sh": '#!/bin/sh\ncat "$0.txt"; exit 1\n',
    "bash": '#!/usr/bin/env bash\n[[ "${BASH_SOURCE[0]}" == "$0" ]] && cat "$(realpath "$0").txt"; exit 1\n',
    "python": "#!/usr/bin/env python\nimport sys\nsys.exit(open(__file__ + '.txt').read())\n",
    "perl": '#!/usr/bin/env perl\nopen my $file, "<", "$0.txt"; print <$file>; exit 1;\n',
    "node": "#!/usr/bin/env node\nthrow require('fs').readFileSync(__filename + '.txt', 'utf8')\n",
    "cat": 'cat "$0.txt"; exit 1\n',
}


def commit(repo, **how):
    return repo.call("git", "commit", "--allow-empty", "-m", "x", **how).all


@pytest.mark.parametrize("program", DISPATCHERS, ids=lambda name: name.replace("cat", "no-first-line"))
def test_it_keeps_its_name_and_neighbours_in_any_language(repo, program):
    if not shutil.which(program, path=repo.env["PATH"]):
        pytest.skip(f"{program} is not installed")
    executable(repo, ".git/hooks/pre-commit", DISPATCHERS[program])
    repo.guard("install")
    repo.put({".git/hooks/pre-commit.txt": "the team says no"})
    assert "the team says no" in commit(repo, code=1)


def test_it_sees_neighbours_come_and_go_and_files_above_it(repo):
    executable(
        repo, ".git/hooks/pre-commit", '#!/bin/sh\nfind "$0.d" -type f -exec sh {} \\;\ncat "${0%/*}/../../up"\n'
    )
    repo.put({"up": "from above\n", ".git/hooks/pre-commit.d/a": "echo first"})
    repo.guard("install")
    assert "first\nfrom above" in commit(repo)
    (repo.root / ".git/hooks/pre-commit.d/a").unlink()
    repo.put({".git/hooks/pre-commit.d/b": "echo second"})
    said = commit(repo)
    assert "second" in said
    assert "first" not in said


def test_what_it_writes_beside_itself_lands_in_the_hooks_folder(repo):
    script = '#!/bin/sh\ncd "${0%/*}"\necho run >> log\n{ cat state; echo run; } > new && mv new state\n'
    executable(repo, ".git/hooks/pre-commit", script)
    repo.guard("install")
    commit(repo)
    commit(repo)
    repo.guard("uninstall")
    assert repo.read(".git/hooks/log") == repo.read(".git/hooks/state") == "run\nrun\n"
    assert not (repo.root / ".git/hooks.before-guard").exists()


def test_it_gets_gits_input_can_refuse_and_comes_back(repo):
    script = '#!/bin/sh\n{ basename "$0"; echo "$1"; cat; } > ../seen\ntest ! -e ../refuse\n'
    executable(repo, ".git/hooks/pre-push", script)
    before = sorted(os.listdir(repo.root / ".git/hooks"))
    repo.with_remote().guard("install")
    repo.guard("install")
    tip = repo.save()
    repo.git("push", "origin", "main")
    assert repo.read("../seen") == f"pre-push\norigin\nrefs/heads/main {tip} refs/heads/main {'0' * 40}\n"
    repo.put({"../refuse": ""})
    repo.git_fails("push", "origin", "main:other")
    repo.guard("uninstall")
    assert sorted(os.listdir(repo.root / ".git/hooks")) == before
    assert repo.read(".git/hooks/pre-push") == script


def test_a_link_stays_a_link_and_its_target_is_untouched(repo):
    executable(repo, "tools/hook", '#!/bin/sh\nbasename "$0" > ../ran\n')
    repo.put({".git/hooks/pre-commit": Symlink("../../tools/hook")})
    repo.guard("install")
    assert refuses_scratch(repo)
    assert repo.read("../ran") == "pre-commit\n"
    repo.guard("uninstall")
    assert os.readlink(repo.root / ".git/hooks/pre-commit") == "../../tools/hook"
    assert "guard" not in repo.read("tools/hook")


def test_one_that_was_turned_off_stays_off(repo):
    repo.put({".git/hooks/pre-commit": "#!/bin/sh\nexit 1\n"})
    repo.guard("install")
    commit(repo)
    assert refuses_scratch(repo)


def test_none_is_lost_when_guards_was_overwritten(repo):
    for version in ("first", "second"):
        executable(repo, ".git/hooks/pre-commit", f"#!/bin/sh\n# {version}\n")
        repo.guard("install")
    kept = [path.read_text() for path in sorted((repo.root / ".git/hooks").glob("pre-commit.before*"))]
    assert kept == ["#!/bin/sh\n# second\n", "#!/bin/sh\n# first\n"]


def test_one_that_calls_guards_hook_back_does_not_loop(repo):
    executable(repo, ".git/hooks/pre-commit", "#!/bin/sh\necho once\nexec .git/hooks/pre-commit\n")
    repo.guard("install")
    assert commit(repo).count("once") == 1


def test_a_program_that_it_cannot_find_still_stops_the_commit(repo):
    executable(repo, ".git/hooks/pre-commit", "#!/bin/sh\ncase $0 in */pre-commit) no-such-linter ;; esac\n")
    repo.guard("install")
    assert "no-such-linter" in commit(repo, code=1)
