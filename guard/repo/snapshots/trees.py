"""The files of a commit, read from git's tree objects a folder at a time."""

import re
from collections.abc import Callable
from functools import cached_property

from guard.core.paths import join
from guard.core.text import decode, encode
from guard.repo.git import Repo
from guard.repo.listing import EXECUTABLE, FILE, Entry, Listing
from guard.repo.snapshots.blobs import read_blobs
from guard.repo.snapshots.searches import LINKS, Searches

_MOST_FOLDERS = 100  # past that, one listing of everything is quicker
_ANY_SIZE = 1 << 40
_TREE = b"40000"

Children = dict[bytes, tuple[bytes, bytes]]  # each name's mode and id, as git stores them


class _TooManyFoldersError(Exception):
    pass


class Trees:
    """`list_all` is a quicker way than `ls-tree` to the whole listing, if there is one."""

    def __init__(self, repo: Repo, commit: str, list_all: Callable[[], Listing] | None = None) -> None:
        self._repo = repo
        self._commit = commit
        self._list_all = list_all or self._list_tree
        self._listing: Listing | None = None
        self._folders: dict[str, Children] = {}

    @cached_property
    def searches(self) -> Searches:
        return Searches(self._repo, self._commit, self.whole)

    def whole(self) -> Listing:
        if self._listing is None:
            self._listing = self._list_all()
        return self._listing

    def get(self, path: str) -> Entry | None:
        try:
            mode, oid = self._child(path)
        except _TooManyFoldersError:
            return self.whole().get(path)
        if mode in (b"", _TREE):
            return None
        return _entry(mode, oid, path)

    def has_folder(self, path: str) -> bool:
        try:
            mode, _ = self._child(path)
        except _TooManyFoldersError:
            return self.whole().has_folder(path)
        return mode == _TREE

    def below(self, folder: str) -> list[Entry]:
        try:
            return self._walk(folder)
        except _TooManyFoldersError:
            return self.whole().below(folder)

    def containing(self, *texts: str) -> list[Entry]:
        return self.searches.find(texts)

    def links(self) -> list[Entry]:
        return self.searches.find(LINKS)

    def _walk(self, folder: str) -> list[Entry]:
        entries = []
        for name, (mode, oid) in self._children(folder).items():
            path = join(folder, decode(name))
            if mode == _TREE:
                entries += self._walk(path)
            else:
                entries.append(_entry(mode, oid, path))
        return entries

    def _child(self, path: str) -> tuple[bytes, bytes]:
        folder, _, name = path.rpartition("/")
        if path.startswith("/"):
            return b"", b""
        return self._children(folder).get(encode(name), (b"", b""))

    def _children(self, folder: str) -> Children:
        if self._listing is not None or len(self._folders) > _MOST_FOLDERS or folder.count("/") > _MOST_FOLDERS:
            raise _TooManyFoldersError
        if folder not in self._folders:
            self._folders[folder] = self._read(folder)
        return self._folders[folder]

    def _read(self, folder: str) -> Children:
        name = self._commit + "^{tree}"
        if folder:
            mode, oid = self._child(folder)
            if mode != _TREE:
                return {}
            name = oid.hex()
        [data] = read_blobs(self._repo, [name], _ANY_SIZE)
        records = re.findall(rb"(?s)(\d+) ([^\0]*)\0(.{%d})" % (self._repo.oid_length // 2), data or b"")
        return {child: (mode, oid) for mode, child, oid in records}

    def _list_tree(self) -> Listing:
        records = []
        for record in self._repo.run("ls-tree", "-rz", "--full-tree", self._commit).split(b"\0")[:-1]:
            mode, _, rest = record.split(b" ", 2)
            records.append(b"%s %s\0" % (mode, rest.replace(b"\t", b" 0\t", 1)))
        return Listing(b"".join(records), self._repo.oid_length)


def _entry(mode: bytes, oid: bytes, path: str) -> Entry:
    """Old trees hold modes such as 100664, of which git counts only the owner's right to execute."""
    if not mode.startswith(b"100"):
        return Entry(mode.decode(), oid.hex(), path)
    if int(mode, 8) & 0o100:
        return Entry(EXECUTABLE, oid.hex(), path)
    return Entry(FILE, oid.hex(), path)
