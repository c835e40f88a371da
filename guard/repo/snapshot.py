"""A snapshot lists paths with mode and blob id, and reads many files at once."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cached_property
from operator import itemgetter
from typing import NamedTuple

from guard.repo.blobs import read_blobs
from guard.repo.git import Repo
from guard.text import decode, encode

FILE, EXECUTABLE, LINK, SUBMODULE = "100644", "100755", "120000", "160000"
_MAX_LINKS = 40  # as in Linux
_MAX_LINK_SIZE = 4096


class Entry(NamedTuple):
    mode: str
    oid: str  # empty for a file that git has not hashed yet
    path: str

    @property
    def is_file(self) -> bool:
        return self.mode in (FILE, EXECUTABLE)


class Snapshot:
    """The files of git's index or of a commit.

    The listing stays in the form of `git ls-files -sz`, `MODE OID 0<tab>PATH` in byte order, and is searched as it is.
    A Python object for each of 200,000 files would take longer than the whole hook.
    """

    def __init__(self, repo: Repo | None, listing: bytes = b"") -> None:
        self.repo = repo
        self._listing = listing
        self._unhashed = b"0" * (len(repo.empty_blob) if repo else 40)
        self._path_at = len(self._unhashed) + 10
        self._path_of = itemgetter(slice(self._path_at, None))
        self._targets: dict[str, str] = {}

    @classmethod
    def of_commit(cls, repo: Repo, commit: str) -> "Snapshot":
        tree = repo.run("ls-tree", "-rz", "--full-tree", commit).split(b"\0")[:-1]
        fields = (record.split(b" ", 2) for record in tree)
        return cls(repo, b"".join(b"%s %s\0" % (mode, rest.replace(b"\t", b" 0\t", 1)) for mode, _, rest in fields))

    @cached_property
    def listing(self) -> bytes:
        return self._listing

    @cached_property
    def records(self) -> list[bytes]:
        return self.listing.split(b"\0")[:-1]

    @cached_property
    def _lowered(self) -> bytes:
        return self.listing.lower()

    def _entry(self, record: bytes) -> Entry:
        text, at = decode(record), self._path_at
        return Entry(text[:6], "" if record.startswith(self._unhashed, 7) else text[7 : at - 3], text[at:])

    def _record(self, entry: Entry) -> bytes:
        return b"%s %s 0\t%s" % (entry.mode.encode(), entry.oid.encode() or self._unhashed, encode(entry.path))

    def patched(self, changes: dict[str, Entry | None]) -> bytes:
        """The listing with these paths replaced, added or, for None, left out."""
        if not changes:
            return self.listing
        paths = set(map(encode, changes))
        records = [record for record in self.records if record[self._path_at :] not in paths]
        records += (self._record(entry) for entry in changes.values() if entry)
        records.sort(key=self._path_of)
        return b"\0".join([*records, b""])

    def _position(self, path: bytes) -> int:
        return bisect_left(self.records, path, key=self._path_of)

    def _span(self, folder: str) -> list[bytes]:
        name = encode(folder)
        return self.records[self._position(name + b"/") : self._position(name + b"0")] if name else self.records

    def get(self, path: str) -> Entry | None:
        name = encode(path)
        at = self._position(name)
        found = at < len(self.records) and self.records[at][self._path_at :] == name
        return self._entry(self.records[at]) if found else None

    def tracks(self, path: str) -> bool:
        """Whether git knows a path of this snapshot."""
        return self.repo is not None

    def ignores(self, path: str) -> bool:
        """Whether git would leave an untracked path of this snapshot out of a commit."""
        return False

    def is_folder(self, path: str) -> bool:
        prefix = encode(path) + b"/"
        at = self._position(prefix)
        return not path or (at < len(self.records) and self.records[at].startswith(prefix, self._path_at))

    def under(self, path: str) -> list[Entry]:
        """The files below a folder, or the file of that name."""
        return [entry] if (entry := self.get(path)) else list(map(self._entry, self._span(path)))

    def containing(self, text: str) -> list[Entry]:
        """Entries that may hold `text`, in any ASCII letter case. End it with a NUL to match the end of a path."""
        lowered, needle, found = self._lowered, encode(text).lower(), []
        at = lowered.find(needle)
        while 0 <= at < len(lowered):
            end = lowered.index(b"\0", at)
            found.append(self._entry(self.listing[lowered.rfind(b"\0", 0, at) + 1 : end]))
            at = lowered.find(needle, end + 1)
        return found

    def named(self, name: str) -> list[Entry]:
        """The files of exactly this name, in any folder."""
        ends = (encode("/" + name), encode("\t" + name))
        found = map(self._entry, [record for record in self.records if record.endswith(ends)])
        return [entry for entry in found if entry.path == name or entry.path[-len(name) - 1] == "/"]

    @cached_property
    def links(self) -> list[Entry]:
        found = re.findall(rb"\0(120000 [^\0]*)", self.listing)
        if self.listing.startswith(b"120000"):
            found.insert(0, self.listing[: self.listing.index(b"\0")])
        return list(map(self._entry, found))

    def read(self, entries: Iterable[Entry], limit: int) -> Iterator[tuple[Entry, bytes | None]]:
        """Each entry with its bytes, or with None if there are more than `limit`. The order may differ."""
        wanted = list(entries)
        if wanted:
            assert self.repo
            yield from zip(wanted, read_blobs(self.repo, [entry.oid for entry in wanted], limit), strict=True)

    def read_one(self, entry: Entry, limit: int) -> bytes | None:
        [(_, data)] = self.read([entry], limit)
        return data

    def hashed(self, entries: list[Entry]) -> list[Entry]:
        """The same entries, each with the id that git would give it."""
        return entries

    def target(self, link: Entry) -> str:
        if link.path not in self._targets:
            self._targets[link.path] = decode(self.read_one(link, _MAX_LINK_SIZE) or b"")
        return self._targets[link.path]

    def resolve(self, path: str) -> str | None:
        """Where a path leads through `..` and links, whether or not anything is there. None if it leaves the root."""
        done: list[str] = []
        todo, followed = path.split("/")[::-1], 0
        while todo:
            segment = todo.pop()
            if segment == "..":
                if not done:
                    return None
                done.pop()
            elif segment not in ("", "."):
                done.append(segment)
                if followed < _MAX_LINKS and (link := self._link("/".join(done))):
                    target = self.target(link)
                    if re.match(r"[/\\]|[A-Za-z]:", target):
                        return None
                    done.pop()
                    todo += target.split("/")[::-1]
                    followed += 1
        return "/".join(done)

    @cached_property
    def _links_by_path(self) -> dict[str, Entry]:
        return {link.path: link for link in self.links}

    def _link(self, path: str) -> Entry | None:
        return self._links_by_path.get(path)

    def follow(self, entry: Entry) -> Entry | None:
        """The regular file that an entry is or links to."""
        found = self.get(self.resolve(entry.path) or "") if entry.mode == LINK else entry
        return found if found and found.is_file else None

    def in_submodule(self, path: str) -> bool:
        return any((entry := self.get(folder)) and entry.mode == SUBMODULE for folder in parents(path))


def parents(path: str) -> Iterator[str]:
    """The folders above a path, nearest first, down to "" for the root."""
    while path:
        path = path.rpartition("/")[0]
        yield path


def join(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder and name else folder or name


def is_within(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(folder + "/")
