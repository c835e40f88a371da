"""A snapshot as the layout that `owns` is read against."""

from functools import cached_property
from typing import NamedTuple

from guard.plans.ownership.layout import Layout
from guard.repo.snapshots.snapshot import Snapshot


class _Names(NamedTuple):
    files: set[str]
    folders: set[str]


class SnapshotLayout(Layout):
    """Paths are looked up in `snapshot`. All names come from `listed`, and only for an entry that needs them."""

    def __init__(self, snapshot: Snapshot, listed: Snapshot | None = None) -> None:
        self._snapshot = snapshot
        self._listed = listed or snapshot

    def resolve(self, path: str) -> str | None:
        return self._snapshot.resolve(path)

    def is_file(self, path: str) -> bool:
        entry = self._snapshot.get(path)
        return entry is not None and entry.is_file

    def is_folder(self, path: str) -> bool:
        return self._snapshot.is_folder(path)

    def has_file_named(self, name: str) -> bool:
        return name in self._names.files

    def has_folder_named(self, name: str) -> bool:
        return name in self._names.folders

    @cached_property
    def _names(self) -> _Names:
        names = _Names(set(), set())
        for entry in self._listed.under(""):
            *folders, file = entry.path.split("/")
            names.files.add(file)
            names.folders.update(folders)
        return names
