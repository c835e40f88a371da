"""What the tests of set-up share."""

import os
import shlex
import shutil
import sys
from pathlib import Path
from unittest import mock

from support import NOTES

import guard
from guard.repo.git import Repo
from guard.setup.doctor import diagnose

_SHELL_TOOLS = "sh bash cat rm mktemp grep dirname basename uname tr sed true touch"
_PROGRAMS = {*_SHELL_TOOLS.split(), "git", "node", "guard", "lefthook", "pre-commit", "prek"}


def executable(repo, path, script):
    repo.put({path: script})
    (repo.root / path).chmod(0o755)


def use(repo, *programs):
    """Puts these programs, and none of their neighbours, at the front of PATH."""
    folder = Path(repo.env["HOME"], "bin")
    folder.mkdir(exist_ok=True)
    for program in programs:
        (folder / program.name).symlink_to(program)
    repo.env["PATH"] = os.pathsep.join([str(folder), repo.env["PATH"]])


def without(repo, *names):
    """The same repository, on a machine that lacks these programs."""
    folder = Path(repo.env["HOME"], "without-" + "-".join(names))
    folder.mkdir(exist_ok=True)
    for name in _PROGRAMS - set(names):
        found = shutil.which(name, path=repo.env["PATH"])
        if found and not (folder / name).exists():
            (folder / name).symlink_to(found)
    other = repo.at(".")
    other.env["PATH"] = str(folder)
    return other


def refuses_scratch(repo):
    repo.add({NOTES: "private"})
    said = repo.git_fails("commit", "-m", "x")
    repo.git("rm", "-qf", NOTES)
    return NOTES in said


def leaking_branch(repo):
    """Makes the branch `leak`, with scratch in it, without checking it out."""
    repo.add({NOTES: "private"})
    commit = repo.git("commit-tree", "-p", "HEAD", "-m", "leak", repo.git("write-tree"))
    repo.git("rm", "-qf", NOTES)
    repo.git("branch", "-f", "leak", commit)


def refuses_push(repo):
    """The scratch is in the second ref, on a branch that is not checked out, which is what managers tend to miss."""
    leaking_branch(repo)
    return NOTES in repo.git_fails("push", "origin", "HEAD:refs/heads/clean", "leak")


def diagnosis(repo):
    """What `guard doctor --json` prints, without the cost of starting Python."""
    with mock.patch.dict(os.environ, repo.env, clear=True):
        return diagnose(Repo.find(str(repo.root))).to_json()


def assert_guarded(repo):
    assert diagnosis(repo)["guarded"]
    assert refuses_scratch(repo)
    assert refuses_push(repo)


def assert_merge_and_am_guarded(repo):
    leaking_branch(repo)
    assert NOTES in repo.git_fails("merge", "--no-ff", "leak")
    repo.git("merge", "--abort")
    repo.put({"../leak.patch": repo.git("format-patch", "-1", "--stdout", "leak") + "\n"})
    assert NOTES in repo.git_fails("am", "../leak.patch")


def stage_of(repo, name):
    [stage] = [each for each in diagnosis(repo)["stages"] if each["stage"] == name]
    return stage


def follow_advice(repo, name):
    repo.call("sh", "-c", stage_of(repo, name)["fix"])


def set_up(repo):
    repo.guard("init", "--write")
    repo.git("add", "-A")
    repo.save()


def written(repo):
    """As `set_up`, and sees that `--write` was needed, and that its edits are portable and made in one go."""
    repo.git("add", "-A")
    repo.save()
    repo.guard("init", code=1)
    assert repo.git("status", "--porcelain") == ""
    repo.guard("init", "--write")
    repo.git("add", "-A")
    edits = repo.git("diff", "--cached")
    assert sys.prefix not in edits
    assert str(repo.root.parent) not in edits
    repo.git("commit", "-qm", "guard")
    repo.guard("init", "--write")
    assert repo.git("status", "--porcelain") == ""


def install_release(repo, folder=".git/hooks", **names):
    """Writes the hooks as release 0.1.0 did, for this Python. `names` gives a file's name, or None to leave it out."""
    for source in (Path(__file__).parent / "release-0.1.0").iterdir():
        name = names.get(source.name.replace("-", "_"), source.name)
        script = source.read_text().replace("PYTHON", shlex.quote(sys.executable))
        if name:
            executable(
                repo, f"{folder}/{name}", script.replace("PACKAGE", shlex.quote(os.path.dirname(guard.__file__)))
            )
