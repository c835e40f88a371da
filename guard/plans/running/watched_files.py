"""Following the files that no task may edit and that git may not see, because they are scratch or ignored."""

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from guard.config.model import SCRATCH
from guard.plans.running.evidence_files import Stamp, digest, stamp
from guard.plans.running.notices import Notices
from guard.plans.running.rights import Rights

_FEW = 100  # evidence files; up to here, asking after each costs less than one call of git


class FileChange(NamedTuple):
    path: str
    before: str | None  # digests
    after: str | None


class WatchedFiles:
    def __init__(self, root: str, rights: Rights, is_shared: bool) -> None:
        self._root = root
        self._rights = rights
        self._stamps: dict[str, Stamp | None] = {}
        self._digests: dict[str, str | None] = {}
        self._unannounced = set(rights.rule_files)  # those that can change without a notice
        self._notices = None
        if is_shared and len(rights.evidence) > _FEW:  # a worktree holds only the evidence that its task builds on
            self._notices = Notices(root, [SCRATCH, *rights.run_folders])
        self._compare(self._every_path())

    def look(self) -> list[FileChange]:
        noticed = None
        if self._notices:
            noticed = self._notices.take()
        if noticed is None:
            return self._compare(self._every_path())
        return self._compare(self._unannounced | {path for path in noticed if path in self._rights.evidence})

    def _every_path(self) -> set[str]:
        """Listing the folders spares asking after the evidence of every task yet to run."""
        present = (path for path in self._listing() if path in self._rights.evidence)
        return self._unannounced.union(self._stamps, present)

    def _listing(self) -> Iterator[str]:
        for folder in self._rights.run_folders:
            with suppress(OSError):
                for name in os.listdir(os.path.join(self._root, folder)):
                    yield f"{folder}/{name}"

    def _compare(self, paths: set[str]) -> list[FileChange]:
        changes = []
        for path in paths:
            file = os.path.join(self._root, path)
            now = stamp(file)
            if now == self._stamps.get(path):
                continue
            self._stamps[path] = now
            if os.path.islink(file):
                self._unannounced.add(path)
            change = FileChange(path, self._digests.get(path), digest(file))
            self._digests[path] = change.after
            if change.before != change.after:
                changes.append(change)
        return changes
