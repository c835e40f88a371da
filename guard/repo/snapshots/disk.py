"""Snapshots that read from the disk, and the one for a plain folder."""

import os
import stat
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from guard.core.files import read_limited
from guard.core.text import decode, encode
from guard.repo.git import Repo
from guard.repo.listing import EXECUTABLE, FILE, LINK, Entry, Listing
from guard.repo.snapshots.snapshot import Snapshot, join

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


class OnDisk(Snapshot):
    """Entries without a blob id are read from the files under `root`."""

    def __init__(self, root: str, repo: Repo | None) -> None:
        super().__init__(repo)
        self.root = root
        self.skips_unreadable = False  # an index does without such a file, while a check or a lock must fail

    def _stat(self, path: str) -> Entry | None:
        try:
            mode = os.lstat(os.path.join(self.root, path)).st_mode
        except (OSError, ValueError):
            return None
        if stat.S_ISLNK(mode):
            return Entry(LINK, "", path)
        return Entry(EXECUTABLE if mode & stat.S_IXUSR else FILE, "", path) if stat.S_ISREG(mode) else None

    def read(self, entries: Iterable[Entry], limit: int) -> Iterator[tuple[Entry, bytes | None]]:
        stored = []
        for entry in entries:
            path = os.path.join(self.root, entry.path)
            if entry.oid:
                stored.append(entry)
            elif os.path.islink(path):
                yield entry, encode(os.readlink(path).replace(os.sep, "/"))
            else:
                yield entry, read_limited(path, limit)
        yield from super().read(stored, limit)

    def hashed(self, entries: list[Entry]) -> list[Entry]:
        todo = [entry for entry in entries if not entry.oid and not (entry.is_file and self._is_skipped(entry.path))]
        oids = dict(zip(todo, self._hash(todo), strict=True)) if todo else {}
        return [entry if entry.oid else entry._replace(oid=oids.get(entry, "unreadable")) for entry in entries]

    def _is_skipped(self, path: str) -> bool:
        return self.skips_unreadable and not os.access(os.path.join(self.root, path), os.R_OK)

    def _hash(self, entries: list[Entry]) -> list[str]:
        import hashlib

        oids = []
        for entry in entries:
            path = os.path.join(self.root, entry.path)
            digest = hashlib.new(self.repo.hash_name if self.repo else "sha1")
            if entry.mode == LINK:
                target = encode(self.target(entry))
                digest.update(b"blob %d\0%s" % (len(target), target))
            else:
                with open(path, "rb") as file:
                    digest.update(b"blob %d\0" % os.fstat(file.fileno()).st_size)
                    while block := file.read(1 << 16):
                        digest.update(block)
            oids.append(digest.hexdigest())
        return oids


class Folder(OnDisk):
    """A folder outside git. Only `walked` is listed, but any path can be looked up."""

    def __init__(self, root: str, walked: Sequence[str] = ("",)) -> None:
        super().__init__(root, None)
        self._walked = walked

    @cached_property
    def listing(self) -> Listing:
        found: dict[str, Entry | None] = {path: self._stat(path) for path in self._walked}
        todo = [path for path in self._walked if self.is_folder(path)]
        while todo:
            folder = todo.pop()
            for child in os.scandir(os.path.join(self.root, folder)):
                path = join(folder, child.name)
                if not child.is_dir(follow_symlinks=False):
                    found[path] = self._stat(path)
                elif child.name != ".git" and not self._is_skipped(path):
                    todo.append(path)
        return self._given.patched(found)

    def get(self, path: str) -> Entry | None:
        return self._stat(path) if self.is_folder(path.rpartition("/")[0]) else None

    def is_folder(self, path: str) -> bool:
        folder = os.path.join(self.root, path)
        return not path or (
            os.path.isdir(folder) and not os.path.islink(folder) and self.is_folder(path.rpartition("/")[0])
        )

    def in_context(self, path: str) -> str:
        return join(self.root.replace(os.sep, "/"), path)

    def ignores(self, path: str) -> bool:
        return bool(self._gitignore and self._gitignore.match_file(path))

    @cached_property
    def _gitignore(self) -> "GitIgnoreSpec | None":
        from pathspec import GitIgnoreSpec

        entry = self.get(".gitignore")
        data = self.read_one(entry, 1 << 20) if entry and entry.is_file else None
        with suppress(ValueError):
            return GitIgnoreSpec.from_lines(decode(data or b"").splitlines())
        return None

    def _link(self, path: str) -> Entry | None:
        entry = self._stat(path)
        return entry if entry and entry.mode == LINK else None
