"""Which history has been searched, and where the search found something. It is kept in git's directory."""

import json
import os
import zlib
from collections.abc import Iterable
from contextlib import suppress

import guard
from guard.core.files import write_atomically
from guard.repo.git import Repo
from guard.repo.history.commits import shallow_commits

_MAX_TIPS = 500  # forgetting an old one only means that its commits may be searched again


class Memory:
    """Each commit that leads to one of `tips` has been searched for the names in `sought`, and `found` has the hits.

    A memory that cannot be read or written is simply an empty one.
    """

    def __init__(self, repo: Repo, sought: Iterable[str]) -> None:
        self.tips: list[str] = []
        self.found: dict[str, str] = {}  # one path for each commit
        names = sorted(sought)
        # Not the code's stamp, with which each worktree that has its own install would search all history again.
        self._key = [guard.__version__, *names]
        self._path = os.path.join(repo.common_dir, "guard", f"searched-{zlib.crc32(ascii(names).encode()):08x}.json")
        self._applies = _shows_true_parents(repo)
        if self._applies:
            with suppress(OSError, ValueError, TypeError):
                self._read()

    def _read(self) -> None:
        with open(self._path, "rb") as file:
            key, tips, found = json.load(file)
        if key == self._key:
            self.found = dict(found)
            self.tips = list(tips)

    def keep(self, tips: list[str], found: dict[str, str]) -> None:
        """The oldest of `tips` come first."""
        if self._applies:
            with suppress(OSError):
                os.makedirs(os.path.dirname(self._path), exist_ok=True)
                write_atomically(self._path, json.dumps([self._key, tips[-_MAX_TIPS:], found]).encode())


def _shows_true_parents(repo: Repo) -> bool:
    """In a shallow or grafted repository, what leads to a commit today is not what will tomorrow."""
    grafts = repo.env.get("GIT_GRAFT_FILE") or repo.lines_of(repo.common_dir, "info/grafts")
    return not grafts and not shallow_commits(repo)
