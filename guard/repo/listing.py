"""A list of files in the form of `git ls-files -sz`: records of `MODE OID 0<tab>PATH`, in byte order of the path.

It is searched as it is. A Python object for each of 200,000 files would take longer than a whole hook may.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, partial
from itertools import accumulate
from typing import NamedTuple, Protocol

from guard.core.text import encode, split_nul

FILE = "100644"
EXECUTABLE = "100755"
LINK = "120000"
SUBMODULE = "160000"

_BLOCK = 1 << 14  # only the blocks that a lookup lands in are split into records


class Entry(NamedTuple):
    mode: str
    oid: str  # empty for a file that git has not hashed yet
    path: str

    @property
    def is_file(self) -> bool:
        return self.mode in (FILE, EXECUTABLE)


_as_entry = partial(tuple.__new__, Entry)  # twice as quick as `Entry(...)`, and a whole check makes one for most files


class Paths(Protocol):
    """What a snapshot asks about its files. A `Listing` holds them all; other kinds find out as they are asked."""

    def get(self, path: str) -> Entry | None: ...

    def has_folder(self, path: str) -> bool: ...

    def below(self, folder: str) -> list[Entry]: ...

    def containing(self, *texts: str) -> list[Entry]: ...

    def links(self) -> list[Entry]: ...

    def whole(self) -> "Listing": ...


class Listing:
    def __init__(self, raw: bytes, oid_length: int) -> None:
        self.raw = raw
        self.oid_length = oid_length
        self._unhashed = "0" * oid_length
        self._path_at = oid_length + 10
        self._blocks: dict[int, tuple[list[bytes], list[int]]] = {}

    @classmethod
    def of(cls, entries: Iterable[Entry], oid_length: int) -> "Listing":
        return cls(b"", oid_length).patched({entry.path: entry for entry in entries})

    def whole(self) -> "Listing":
        return self

    def _entries(self, raw: bytes) -> list[Entry]:
        path_at = self._path_at
        oid = slice(len("100644 "), path_at - len(" 0\t"))
        unhashed = self._unhashed
        return [_as_entry((each[:6], each[oid].removeprefix(unhashed), each[path_at:])) for each in split_nul(raw)]

    def _cuts(self, size: int) -> list[int]:
        """Record boundaries about `size` apart, from the start to the end."""
        inner = (self.raw.index(b"\0", at) + 1 for at in range(size, len(self.raw), size))
        return sorted({0, *inner, len(self.raw)})

    @cached_property
    def _directory(self) -> tuple[list[int], list[bytes]]:
        """Where each block starts, and its first path."""
        starts = self._cuts(_BLOCK)
        return starts, [self.raw[at + self._path_at : self.raw.index(b"\0", at)] for at in starts[:-1]]

    def _offset(self, path: bytes) -> int:
        """Of the first record whose path is not before this one."""
        starts, firsts = self._directory
        block = bisect_left(firsts, path) - 1
        if block < 0:
            return 0
        if block not in self._blocks:
            records = self.raw[starts[block] : starts[block + 1] - 1].split(b"\0")
            offsets = accumulate([len(record) + 1 for record in records], initial=starts[block])
            self._blocks[block] = [record[self._path_at :] for record in records], list(offsets)
        paths, places = self._blocks[block]
        return places[bisect_left(paths, path)]

    def get(self, path: str) -> Entry | None:
        name = encode(path)
        at = self._offset(name)
        if not name or b"\0" in name or not self.raw.startswith(name + b"\0", at + self._path_at):
            return None
        [entry] = self._entries(self.raw[at : at + self._path_at + len(name) + 1])
        return entry

    def has_folder(self, path: str) -> bool:
        prefix = encode(path) + b"/"
        return self.raw.startswith(prefix, self._offset(prefix) + self._path_at)

    def below(self, folder: str) -> list[Entry]:
        return self._entries(self._records_below(folder))

    def modes_below(self, folder: str) -> dict[str, str]:
        """By paths that start at the folder, which is not the root. That takes half the time of making entries."""
        name_at = self._path_at + len(folder + "/")
        return {each[name_at:]: each[:6] for each in split_nul(self._records_below(folder))}

    def _records_below(self, folder: str) -> bytes:
        if not folder:
            return self.raw
        start = self._offset(encode(folder + "/"))
        end = self._offset(encode(folder + "0"))  # the character after "/"
        return self.raw[start:end]

    def containing(self, *texts: str) -> list[Entry]:
        """Entries that may hold one of the texts, in any ASCII letter case. A final NUL matches a path's end."""
        records: list[bytes] = []
        for text in texts:
            records += _records_around(self.raw, self._lowered, encode(text).lower())
        return self._entries(b"".join(dict.fromkeys(records)))

    @cached_property
    def _lowered(self) -> bytes:
        return self.raw.lower()

    def links(self) -> list[Entry]:
        found = self._entries(b"".join(_records_around(self.raw, self.raw, LINK.encode() + b" ")))
        return [entry for entry in found if entry.mode == LINK]

    def patched(self, changes: Mapping[str, Entry | None]) -> "Listing":
        """With these paths replaced, added or, for None, left out."""
        if not changes:
            return self
        pieces: list[bytes | memoryview] = []
        raw = memoryview(self.raw)
        done = 0
        for path, entry in sorted((encode(path), entry) for path, entry in changes.items()):
            pieces.append(raw[done : self._offset(path)])
            if entry:
                pieces.append(f"{entry.mode} {entry.oid or self._unhashed} 0\t".encode() + path + b"\0")
            done = self._offset(path + b"\1")  # past all of the records that a path in conflict has
        return Listing(b"".join([*pieces, raw[done:]]), self.oid_length)


def _records_around(raw: bytes, searched: bytes, needle: bytes) -> Iterator[bytes]:
    at = searched.find(needle)
    while 0 <= at < len(raw):
        end = raw.index(0, at) + 1
        yield raw[raw.rfind(0, 0, at) + 1 : end]
        at = searched.find(needle, end)
