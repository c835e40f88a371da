"""The run folder, which holds the ledger, logs and patches; and the lock that keeps a second run out of it."""

import hashlib
import os
import posixpath
import sys
from collections.abc import Iterable
from contextlib import suppress

from guard.config.model import SCRATCH
from guard.core.errors import RefusedError
from guard.core.files import write_atomically
from guard.core.text import some
from guard.plans.model import Plan, Task
from guard.plans.running.evidence_files import stays_in_scratch
from guard.repo.git import Repo

if sys.platform == "win32":
    import msvcrt
else:
    import fcntl


class RunFolder:
    """That of the plan's first task. Paths are from the root, and files are absolute."""

    def __init__(self, plan: Plan, root: str, repo: Repo | None) -> None:
        self.root = root
        self.path = posixpath.dirname(plan.tasks[0].scratch)
        self.ledger = f"{self.path}/_ledger.json"
        self.worktrees = self.file(f"{self.path}/_worktrees")
        self.tag = hashlib.sha256(os.fsencode(self.file(self.path))).hexdigest()[:8]
        # In git's own directory, the record of uncommitted work outlives a worker's `git clean -x`.
        self.state = self.file(f"{self.path}/_state")
        if repo and os.access(repo.git_dir, os.W_OK):  # an agent's sandbox may not let us write there
            self.state = os.path.join(repo.git_dir, "guard", "runs", posixpath.basename(self.path))
        self._plan = plan

    def file(self, path: str) -> str:
        return os.path.normpath(os.path.join(self.root, path))

    def claim(self) -> None:
        """The lock goes with the process, so a killed run leaves none behind."""
        paths = [task.scratch for task in self._plan.tasks]
        folders = sorted(set(map(posixpath.dirname, paths)))
        for path in (*folders, *paths):
            if not stays_in_scratch(self.root, path):
                raise RefusedError(f"{path} leads out of scratch through a link; nothing was run")
        for folder in folders:
            make_run_folder(self.root, folder)
        os.makedirs(os.path.dirname(self.state), exist_ok=True)
        if not _lock(private(self.state + ".lock", os.O_RDWR | os.O_CREAT)):
            raise RefusedError(f"another run is using {self.path}")

    def write(self, path: str, data: bytes) -> None:
        """For the user's eyes alone. It need not be atomic, since the ledger names a file only once it is written."""
        file = self.make_room(path)
        with suppress(FileNotFoundError):
            os.unlink(file)  # it may be a link
        with open(file, "xb", opener=private) as opened:
            opened.write(data)

    def make_room(self, path: str) -> str:
        """Its file, whose folders a worker may have cleaned up."""
        make_run_folder(self.root, "/".join(path.split("/")[:2]))
        os.makedirs(os.path.dirname(self.file(path)), exist_ok=True)
        return self.file(path)

    def read(self, path: str) -> bytes | None:
        try:
            with open(self.file(path), "rb") as file:
                return file.read()
        except FileNotFoundError:
            return None

    def new_attempt(self, task: Task) -> str:
        """The start of the paths of its log and its patch. Those of earlier attempts are kept."""
        stem = f"{self.path}/{task.id}"
        number = 1
        while self._is_taken(stem):
            number += 1
            stem = f"{self.path}/{task.id}.{number}"
        return stem

    def _is_taken(self, stem: str) -> bool:
        return any(os.path.lexists(self.file(stem + suffix)) for suffix in (".log", ".patch", ".tree"))

    def copy_evidence(self, task: Task) -> None:
        self.write(self._copy_of(task.scratch), self.read(task.scratch) or b"")

    def where_copies_are(self, paths: Iterable[str]) -> str | None:
        """Of those among the paths that are accepted evidence."""
        copies = [self._copy_of(path) for path in paths if path.startswith(SCRATCH + "/")]
        copies = [copy for copy in copies if os.path.isfile(self.file(copy))]
        if not copies:
            return None
        return f"the evidence as it was accepted is in {some(copies)}"

    def _copy_of(self, scratch: str) -> str:
        return f"{self.path}/_copies/{scratch.removeprefix(SCRATCH + '/')}"


def private(file: str, flags: int) -> int:
    """An opener for files that only the user can read."""
    return os.open(file, flags, 0o600)


def make_run_folder(root: str, path: str) -> None:
    """It ignores itself, so that no `git add -A`, `git stash -u` or `git clean` of a worker takes it along."""
    for folder in (SCRATCH, path):
        os.makedirs(os.path.join(root, folder), 0o700, exist_ok=True)
    ignore_file = os.path.join(root, path, ".gitignore")
    if not os.path.lexists(ignore_file):
        write_atomically(ignore_file, b"# Written by `guard plan run`, since scratch is never committed.\n*\n")


def _lock(descriptor: int) -> bool:
    if sys.platform == "win32":
        with suppress(OSError):
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
            return True
    else:
        with suppress(BlockingIOError):
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return True
    return False
