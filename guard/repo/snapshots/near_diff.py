"""Comparing a few folders with git's index. Git is started only for what a glance does not settle."""

import re
from collections.abc import Collection, Iterable, Sequence

from guard.core.paths import join
from guard.repo.changes import parse_raw
from guard.repo.git import Call, Repo
from guard.repo.snapshots.disk_diff import DIFF_FILES, DiskDiff, Unstaged
from guard.repo.snapshots.glance import Glance
from guard.repo.snapshots.index import Index


class NearDiff(DiskDiff):
    """Git also looks at each `PARENT/*/NAME`. The `edited` paths are taken from the disk."""

    def __init__(
        self,
        staged: Index,
        near: Sequence[str],
        parents: Collection[str],
        name: str,
        edited: Collection[str],
    ) -> None:
        super().__init__(staged.repo, near)
        self._staged = staged
        self._glance = Glance(staged.repo, staged, near)
        self._parents = parents
        self._name = name
        self._edited = edited

    def start(self) -> None:
        if not self._glance.sees_all:
            super().start()
        elif self._parents:
            self._started = [self._differences]

    def is_running(self) -> bool:
        return self._staged.is_reading() or super().is_running()

    def unstaged(self, skips_unreadable: bool) -> Unstaged:
        if not self._glance.has_same_paths:
            super().start()
            return super().unstaged(skips_unreadable)
        if self._parents or any(entry.path not in self._edited for entry in self._glance.differing):
            return self._edited_files(skips_unreadable)
        return {entry.path: entry._replace(oid="") for entry in self._glance.differing}

    def edited_elsewhere(self, folders: Iterable[str], name: str) -> set[str]:
        """Those paths `FOLDER/*/NAME` that differ from the index, and that `unstaged` does not cover."""
        unasked = [folder for folder in folders if name != self._name or folder not in self._parents]
        if not unasked:
            return set()
        return {change.path for change in parse_raw(_compare_matching(self._repo, _globs(unasked, name)).output())}

    def _compare(self, paths: Sequence[str]) -> Call:
        """In one process, since each has to load git's whole index."""
        if not paths:
            return super()._compare(paths)
        literals = [f":(literal){path}" for path in paths]
        return _compare_matching(self._repo, literals + _globs(self._parents, self._name))


def _compare_matching(repo: Repo, pathspecs: list[str]) -> Call:
    return Call((*DIFF_FILES, *pathspecs), repo.root, repo.env | {"GIT_LITERAL_PATHSPECS": "0"})


def _globs(folders: Iterable[str], name: str) -> list[str]:
    """Pathspecs for each `FOLDER/*/NAME`."""
    escaped = (re.sub(r"[*?\[\\]", r"\\\g<0>", folder) for folder in folders)
    return [":(glob)" + join(folder, f"*/{name}") for folder in escaped]
