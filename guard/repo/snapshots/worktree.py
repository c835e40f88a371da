"""Git's working tree as a snapshot."""

import os
from collections.abc import Iterator
from functools import cached_property

from guard.core import startup
from guard.core.errors import GuardError
from guard.core.paths import is_within_any
from guard.repo.git import Call, Repo
from guard.repo.listing import LINK, SUBMODULE, Entry, Listing, Paths
from guard.repo.snapshots import conversion
from guard.repo.snapshots.disk import Folder, OnDisk, is_blob, read_if_as_stored
from guard.repo.snapshots.disk_diff import DiskDiff, Unstaged
from guard.repo.snapshots.patched import Patch, Patched
from guard.repo.snapshots.snapshot import Snapshot, Stored

_MANY = 20


class WorkTree(OnDisk):
    """The working tree as `git add -A` would stage it. Git starts looking `at_once`, and is awaited on first use.

    Where the `diff` does not look, files are taken to be as `index` has them.
    """

    repo: Repo

    def __init__(
        self, repo: Repo, diff: DiskDiff | None = None, index: Snapshot | None = None, at_once: bool = True
    ) -> None:
        if repo.bare:
            raise GuardError("there is no working tree here; check commits with --range")
        super().__init__(repo.root, repo)
        self._diff = diff or DiskDiff(repo)
        self._index = index
        self._oids: dict[Entry, str] = {}
        self._started: list[Call] = []
        if at_once:
            self._diff.start()
        if at_once and not index:
            self._started.append(self._staged_files)

    def is_looking(self) -> bool:
        return self._diff.is_running() or any(call.is_running() for call in self._started)

    @cached_property
    def _staged_files(self) -> Call:
        return self.repo.start("ls-files", "-sz")

    @cached_property
    def index(self) -> Snapshot:
        return self._index or Stored(self.repo, Listing(self._staged_files.output(), self.oid_length))

    @cached_property
    def unstaged(self) -> Unstaged:
        """What may differ from git's index."""
        found = self._diff.unstaged(self.skips_unreadable)
        # Git takes files for unchanged if their folder has become a link that goes round in a circle.
        links = [path for path, entry in found.items() if entry and entry.mode == LINK]
        return found | {entry.path: None for link in links for entry in self.index.paths.below(link)}

    @cached_property
    def paths(self) -> Paths:
        indexed = self.index.paths
        if isinstance(indexed, Listing):
            return indexed.patched(self.unstaged)
        return Patched(indexed, self.unstaged, self.oid_length)

    def patched(self, patch: Patch) -> Snapshot:
        """The patch may leave only unstaged files whose blobs git has, as of one that was saved and not changed."""
        left = [entry for path, entry in self.unstaged.items() if entry and path not in patch]
        return super().patched({**{entry.path: entry for entry in self.hashed(left)}, **patch})

    def tracks(self, path: str) -> bool:
        return self.index.get(path) is not None

    def is_forced(self, path: str) -> bool:
        return is_within_any(path, self._diff.forced)

    def ignores(self, path: str) -> bool:
        return self.is_forced(path)

    def _read_stored(self, entries: list[Entry], limit: int) -> Iterator[tuple[Entry, bytes | None]]:
        """To read many files from the disk, and see that each is its blob, is quicker than to have git unpack them."""
        if len(entries) < _MANY:
            yield from super()._read_stored(entries, limit)
            return
        others = []
        for entry in entries:
            data = read_if_as_stored(self.repo, entry, limit)
            if data is None:
                others.append(entry)
            else:
                yield entry, data
        yield from super()._read_stored(others, limit)

    def _read_files(self, files: list[Entry], limit: int) -> Iterator[tuple[Entry, bytes | None]]:
        """As git would store them, which line-end settings, filters and encodings can change."""
        converted = []
        for (file, data), staged in zip(super()._read_files(files, limit), self.hashed(files), strict=True):
            if data is None or is_blob(self.repo, data, staged.oid):
                yield file, data
            elif is_blob(self.repo, data.replace(b"\r\n", b"\n"), staged.oid):
                yield file, data.replace(b"\r\n", b"\n")
            else:
                converted.append(file)
        yield from zip(converted, conversion.converted(self.repo, converted, limit), strict=True)

    def _hash(self, entries: list[Entry]) -> list[str]:
        files = [entry for entry in entries if entry.is_file and entry not in self._oids]
        self._oids.update(zip(files, conversion.blob_ids(self.repo, files), strict=True))
        suspects = [file for file in files if self._was_converted_anew(file)]
        for file in conversion.keeping_crlf(self.repo, suspects):
            self._oids[file] = self._hash_as_is(file)
        return [self._oids.get(entry) or self._hash_other(entry) for entry in entries]

    def _was_converted_anew(self, file: Entry) -> bool:
        staged = self.index.get(file.path)
        return bool(staged and staged.oid != self._oids[file] and self._hash_as_is(file) != self._oids[file])

    def _hash_other(self, entry: Entry) -> str:
        if entry.mode != SUBMODULE:
            return self._hash_as_is(entry)
        inner = Repo.find(os.path.join(self.root, entry.path), foreign=True)
        if inner and inner.head:
            return inner.head
        return self.repo.empty_tree


def work_tree(repo: Repo) -> WorkTree:
    return startup.take_started(startup.WORK_TREE, repo.root) or WorkTree(repo)


def on_disk(repo: Repo | None) -> OnDisk:
    """The repository's working tree or, outside git, the current folder."""
    if repo:
        return work_tree(repo)
    return Folder(os.getcwd())
