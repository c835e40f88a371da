import shutil

from killing import kills
from setup.hooking import executable


def contents(folder):
    """A temporary file is known by the file that it was for, since its name holds the id of a process."""
    files = set()
    for path in folder.iterdir():
        if path.suffix == ".guard-tmp":
            files.add(path.name.rsplit(".", 2)[0])
        else:
            files.add((path.name, path.read_bytes(), path.stat().st_mode))
    return frozenset(files)


def test_after_a_kill_the_earlier_hook_runs_and_the_next_install_finishes(repo):
    folder = repo.root / ".git/hooks"

    def reset(_=None):
        shutil.rmtree(folder)
        executable(repo, folder / "pre-commit", "#!/bin/sh\necho earlier\n")

    reset()
    repo.guard("install")
    finished = contents(folder)
    tried = set()
    for _ in kills(repo, ["install"], reset):
        if contents(folder) in tried:
            continue
        tried.add(contents(folder))
        assert repo.call(".git/hooks/pre-commit").out == "earlier\n"
        repo.guard("install")
        assert contents(folder) == finished
