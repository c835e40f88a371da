"""The whole history of every ref."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

from guard.core.errors import GuardError
from guard.core.text import decode
from guard.repo import porcelain
from guard.repo.changes import RAW_DIFF, Change, parse_raw
from guard.repo.git import Repo
from guard.repo.history.commits import UNSHALLOW, brought, shallow_commits


class Origin(NamedTuple):
    """Who made a commit, and where it is now."""

    author: str
    date: str
    on_remote: bool | None
    ref: str  # one that keeps it alive


class Archive:
    def __init__(self, repo: Repo) -> None:
        if shallow_commits(repo):
            raise GuardError(f"this clone is shallow, so part of its history is missing. {UNSHALLOW}")
        self.repo = repo

    def brought(self, is_wanted: Callable[[bytes], bool]) -> Iterator[Change]:
        """What each commit adds or changes, oldest first. Older stashes are reachable only through a reflog."""
        stashes = porcelain.run(self.repo, "rev-list", "--walk-reflogs", "refs/stash", "--", ok=(0, 128))
        commits = self._lines("rev-list", "--all", "--reverse", "--stdin", stdin=decode(stashes))
        return brought(self.repo, commits, is_wanted)

    def tagged_trees(self) -> Iterator[Change]:
        """The files of tags that point at a tree and not at a commit, each under its tree's id."""
        for line in self._lines("for-each-ref", "--format=%(objecttype) %(objectname)%0a%(*objecttype) %(*objectname)"):
            kind, _, oid = line.partition(" ")
            if kind == "tree":
                diff = porcelain.run(self.repo, "diff-tree", "-r", *RAW_DIFF, self.repo.empty_tree, oid)
                yield from (change._replace(commit=oid) for change in parse_raw(diff))

    def origins(self, commits: set[str]) -> dict[str, Origin]:
        if not commits:
            return {}
        found = dict.fromkeys(commits, Origin("a tagged tree", "", None, "a tag"))
        log = ("rev-list", "--no-walk", "--encoding=UTF-8", "--format=%H%x00%an <%ae>%x00%aI", "--stdin")
        for line in self._lines(*log, stdin="\n".join(commits)):
            if "\0" in line:
                commit, author, date = line.split("\0")
                found[commit] = Origin(author, date, self._is_on_remote(commit), self._refs.get(commit, "stash"))
        return found

    def _is_on_remote(self, commit: str) -> bool | None:
        if commit in self._published:
            return True
        if commit in self._perhaps_published:
            return None
        return False

    @cached_property
    def _published(self) -> set[str]:
        return set(self._lines("rev-list", "--remotes"))

    @cached_property
    def _perhaps_published(self) -> set[str]:
        """Tracking refs follow no tags, and a bare clone has none."""
        if not self._lines("remote"):
            return set()
        if self.repo.bare:
            return set(self._lines("rev-list", "--all"))
        return set(self._lines("rev-list", "--tags"))

    @cached_property
    def _refs(self) -> dict[str, str]:
        """For each commit that a ref holds, the nearest one."""
        refs = {}
        for line in self._lines("name-rev", "--all"):
            commit, _, name = line.partition(" ")
            refs[commit] = re.split("[~^]", name)[0]
        return refs

    def _lines(self, *args: str, stdin: str = "") -> list[str]:
        return decode(porcelain.run(self.repo, *args, stdin=stdin.encode())).split("\n")[:-1]
