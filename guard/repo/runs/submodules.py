"""Submodules that are checked out. A run records their files like any others, and follows their commits apart."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress

from guard.core.errors import GuardError
from guard.core.paths import join
from guard.core.text import split_nul
from guard.repo.changes import Change
from guard.repo.git import Repo
from guard.repo.listing import SUBMODULE, Entry
from guard.repo.runs.store import Store


class Submodules:
    def __init__(self, store: Store, root: str) -> None:
        self.commits: dict[str, Entry] = {}  # as they were at the last look
        self._store = store
        self._root = root
        self._repos: dict[str, Repo] = {}

    def open(self, entries: Iterable[Entry]) -> Iterator[Entry]:
        """The files of each submodule among the entries, at any depth. Their ids are stand-ins."""
        for entry in entries:
            if entry.mode != SUBMODULE:
                continue
            repo = None
            with suppress(GuardError):  # a broken one stays a bare commit, as it does for `git add`
                repo = _repository_at(os.path.join(self._root, entry.path))
            if not repo:
                continue
            inner = [
                Entry(each.mode, self._store.repo.empty_blob, join(entry.path, each.path)) for each in staged(repo)
            ]
            self._store.borrow_objects(repo)
            repo.root = self._root  # its folder may go, and git has to start somewhere
            repo.env["GIT_DIR"] = repo.git_dir
            self._repos[entry.path] = repo
            self.commits[entry.path] = self._commit(entry.path)
            yield from inner
            yield from self.open(inner)

    def look(self) -> list[Change]:
        """Those that are at another commit than at the last look."""
        changes = []
        for path, before in self.commits.items():
            now = self._commit(path)
            if now != before:
                changes.append(Change(path, "M", now.mode, now.oid, (before,)))
                self.commits[path] = now
        return changes

    def _commit(self, path: str) -> Entry:
        return Entry(SUBMODULE, self._repos[path].commit("HEAD") or "", path)


def has_uncommitted_work(folder: str) -> bool:
    """For the folder of a submodule, which is empty unless it is checked out."""
    repo = _repository_at(folder)
    if repo:
        return bool(repo.run("status", "--porcelain", "-unormal"))
    return os.path.isdir(folder) and bool(os.listdir(folder))


def _repository_at(folder: str) -> Repo | None:
    """Not one that the folder merely lies in."""
    if os.path.exists(os.path.join(folder, ".git")):
        repo = Repo.find(folder, foreign=True)
        if repo and os.path.samefile(repo.root, folder):
            return repo
    return None


def staged(git: Repo) -> Iterator[Entry]:
    for line in split_nul(git.run("ls-files", "-sz")):
        about, _, path = line.partition("\t")
        mode, oid, _ = about.split()
        yield Entry(mode, oid, path)
