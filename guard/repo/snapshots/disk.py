"""Snapshots that read from the disk, and the one for a plain folder."""

import os
import stat
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from guard.core.files import read_limited
from guard.core.paths import join, parents
from guard.core.text import decode, encode
from guard.repo.git import Repo
from guard.repo.listing import EXECUTABLE, FILE, LINK, Entry, Listing, Paths
from guard.repo.snapshots.snapshot import Snapshot

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_UNREADABLE = "unreadable"


class OnDisk(Snapshot):
    """Entries without a blob id are read from the files under `root`."""

    def __init__(self, root: str, repo: Repo | None) -> None:
        super().__init__(repo)
        self.root = root
        self.skips_unreadable = False  # an index does without such a file, while a check or a lock must fail

    def read(self, entries: Iterable[Entry], limit: int) -> Iterator[tuple[Entry, bytes | None]]:
        stored = []
        files = []
        for entry in entries:
            path = os.path.join(self.root, entry.path)
            if entry.oid:
                stored.append(entry)
            elif os.path.islink(path):
                yield entry, encode(os.readlink(path).replace(os.sep, "/"))
            elif entry.is_file:
                files.append(entry)
            else:  # a link that git has written as text
                yield entry, read_limited(path, limit)
        yield from self._read_files(files, limit)
        yield from self._read_stored(stored, limit)

    def _read_stored(self, entries: list[Entry], limit: int) -> Iterator[tuple[Entry, bytes | None]]:
        return super().read(entries, limit)

    def _read_files(self, files: list[Entry], limit: int) -> Iterator[tuple[Entry, bytes | None]]:
        for file in files:
            yield file, read_limited(os.path.join(self.root, file.path), limit)

    def hashed(self, entries: list[Entry]) -> list[Entry]:
        todo = [entry for entry in entries if not entry.oid and not self._is_skipped(entry)]
        oids = {}
        if todo:
            oids = dict(zip(todo, self._hash(todo), strict=True))
        return [entry._replace(oid=entry.oid or oids.get(entry, _UNREADABLE)) for entry in entries]

    def _is_skipped(self, entry: Entry) -> bool:
        return entry.is_file and self._may_skip(entry.path)

    def _may_skip(self, path: str) -> bool:
        return self.skips_unreadable and not os.access(os.path.join(self.root, path), os.R_OK)

    def _hash(self, entries: list[Entry]) -> list[str]:
        return [self._hash_as_is(entry) for entry in entries]

    def _hash_as_is(self, entry: Entry) -> str:
        if entry.mode == LINK:
            target = encode(self.target(entry))
            return blob_id(self.repo, len(target), [target])
        with open(os.path.join(self.root, entry.path), "rb") as file:
            return blob_id(self.repo, os.fstat(file.fileno()).st_size, iter(lambda: file.read(1 << 16), b""))


def blob_id(repo: Repo | None, size: int, blocks: Iterable[bytes]) -> str:
    import hashlib  # slow to import, and a commit hook reads nothing from the disk

    digest = hashlib.new(repo.hash_name if repo else "sha1", b"blob %d\0" % size)
    for block in blocks:
        digest.update(block)
    return digest.hexdigest()


def is_blob(repo: Repo, data: bytes, oid: str) -> bool:
    return blob_id(repo, len(data), [data]) == oid


def read_if_as_stored(repo: Repo, entry: Entry, limit: int) -> bytes | None:
    """The file's bytes on disk, if they are the entry's blob and within the limit."""
    path = os.path.join(repo.root, entry.path)
    if not entry.is_file or not os.path.isfile(path):
        return None
    with suppress(OSError):
        data = read_limited(path, limit)
        if data is not None and is_blob(repo, data, entry.oid):
            return data
    return None


def entry_on_disk(root: str, path: str) -> Entry | None:
    """The file or link that is there."""
    try:
        mode = os.lstat(os.path.join(root, path)).st_mode
    except (OSError, ValueError):
        return None
    if stat.S_ISLNK(mode):
        return Entry(LINK, "", path)
    if not stat.S_ISREG(mode):
        return None
    if mode & stat.S_IXUSR:
        return Entry(EXECUTABLE, "", path)
    return Entry(FILE, "", path)


def is_real_folder(root: str, path: str) -> bool:
    """With no link on the way to it."""
    ways = (os.path.join(root, folder) for folder in (path, *parents(path)) if folder)
    return all(os.path.isdir(way) and not os.path.islink(way) for way in ways)


class Folder(OnDisk):
    """A folder outside git. Only `walked` is listed, but any path can be looked up."""

    def __init__(self, root: str, walked: Sequence[str] = ("",)) -> None:
        super().__init__(root, None)
        self._walked = walked

    @cached_property
    def paths(self) -> Paths:
        found = [entry_on_disk(self.root, path) for path in self._walked]
        todo = [path for path in self._walked if self.is_folder(path)]
        while todo:
            folder = todo.pop()
            for child in os.scandir(os.path.join(self.root, folder)):
                path = join(folder, child.name)
                if not child.is_dir(follow_symlinks=False):
                    found.append(entry_on_disk(self.root, path))
                elif child.name != ".git" and not self._may_skip(path):
                    todo.append(path)
        return Listing.of(filter(None, found), self.oid_length)

    def get(self, path: str) -> Entry | None:
        folder, _, _ = path.rpartition("/")
        if not self.is_folder(folder):
            return None
        return entry_on_disk(self.root, path)

    def is_folder(self, path: str) -> bool:
        return is_real_folder(self.root, path)

    def in_context(self, path: str) -> str:
        return join(self.root.replace(os.sep, "/"), path)

    def ignores(self, path: str) -> bool:
        return self._gitignore.match_file(path)

    @cached_property
    def _gitignore(self) -> "GitIgnoreSpec":
        from pathspec import GitIgnoreSpec  # slow to import, and in a repository git answers this

        entry = self.get(".gitignore")
        if entry and entry.is_file:
            with suppress(ValueError):
                return GitIgnoreSpec.from_lines(decode(self.read_one(entry, 1 << 20) or b"").splitlines())
        return GitIgnoreSpec.from_lines([])

    def _link(self, path: str) -> Entry | None:
        entry = entry_on_disk(self.root, path)
        if entry and entry.mode == LINK:
            return entry
        return None
