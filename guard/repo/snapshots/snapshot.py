"""A snapshot lists paths with mode and blob id, and reads many files at once."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from guard.core.text import decode
from guard.repo.git import Repo
from guard.repo.listing import LINK, SUBMODULE, Entry, Listing
from guard.repo.snapshots.blobs import read_blobs

_MAX_LINKS = 40  # as in Linux
_MAX_LINK_SIZE = 4096


class Snapshot:
    """The files of git's index or of a commit. `raw` is their listing, or will be worked out by a subclass."""

    def __init__(self, repo: Repo | None, raw: bytes = b"") -> None:
        self.repo = repo
        self._given = Listing(raw, len(repo.empty_blob) if repo else 40)
        self._targets: dict[str, str] = {}
        self._endings: dict[tuple[str, ...], list[Entry]] = {}

    @classmethod
    def of_commit(cls, repo: Repo, commit: str) -> "Snapshot":
        tree = repo.run("ls-tree", "-rz", "--full-tree", commit).split(b"\0")[:-1]
        fields = (record.split(b" ", 2) for record in tree)
        return cls(repo, b"".join([b"%s %s\0" % (mode, rest.replace(b"\t", b" 0\t", 1)) for mode, _, rest in fields]))

    @cached_property
    def listing(self) -> Listing:
        return self._given

    def get(self, path: str) -> Entry | None:
        return self.listing.get(path)

    def tracks(self, path: str) -> bool:
        """Whether git knows a path of this snapshot."""
        return self.repo is not None

    def ignores(self, path: str) -> bool:
        """Whether git would leave an untracked path of this snapshot out of a commit."""
        return False

    def is_forced(self, path: str) -> bool:
        """Whether a path is here only because the user named it."""
        return False

    def in_context(self, path: str) -> str:
        """The path with any folders above the root that count, as `.claude` does above a plain folder."""
        return path

    def is_folder(self, path: str) -> bool:
        return not path or self.listing.has_folder(path)

    def under(self, path: str) -> list[Entry]:
        """The files below a folder, or the file of that name."""
        return self.listing.below(path) or list(filter(None, [self.get(path)]))

    def ending(self, *suffixes: str) -> list[Entry]:
        """The entries whose paths end so, in any letter case."""
        if suffixes not in self._endings:
            self._endings[suffixes] = self.listing.containing(*(suffix + "\0" for suffix in suffixes))
        return self._endings[suffixes]

    @cached_property
    def links(self) -> list[Entry]:
        return self.listing.links()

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
