"""The files of another snapshot with a few changes, which costs only as much as the changes."""

from collections.abc import Mapping
from functools import cached_property

from guard.core.paths import parents
from guard.core.text import encode
from guard.repo.listing import Entry, Listing, Paths

Patch = Mapping[str, Entry | None]  # None for a path that is gone


class Patched:
    def __init__(self, base: Paths, patch: Patch, oid_length: int) -> None:
        self._base = base
        self._patch = patch
        self._oid_length = oid_length

    @cached_property
    def _new(self) -> Listing:
        return Listing.of(filter(None, self._patch.values()), self._oid_length)

    @cached_property
    def _thinned(self) -> set[str]:
        """The folders that have lost a file."""
        return {folder for path, entry in self._patch.items() if entry is None for folder in parents(path)}

    @cached_property
    def _whole(self) -> Listing:
        return self._base.whole().patched(self._patch)

    def whole(self) -> Listing:
        return self._whole

    def get(self, path: str) -> Entry | None:
        if path in self._patch:
            return self._patch[path]
        return self._base.get(path)

    def has_folder(self, path: str) -> bool:
        if self._new.has_folder(path):
            return True
        if path in self._thinned:
            return bool(self.below(path))
        return self._base.has_folder(path)

    def below(self, folder: str) -> list[Entry]:
        return self._merged(self._base.below(folder), self._new.below(folder))

    def containing(self, *texts: str) -> list[Entry]:
        return self._merged(self._base.containing(*texts), self._new.containing(*texts))

    def links(self) -> list[Entry]:
        return self._merged(self._base.links(), self._new.links())

    def _merged(self, old: list[Entry], new: list[Entry]) -> list[Entry]:
        kept = [entry for entry in old if entry.path not in self._patch]
        if not new:
            return kept
        return sorted(kept + new, key=lambda entry: encode(entry.path))
