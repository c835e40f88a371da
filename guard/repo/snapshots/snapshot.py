"""A snapshot lists paths with mode and blob id, and reads many files at once."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property

from guard.core.paths import folder_of, join, parents
from guard.core.text import decode
from guard.repo.git import Repo
from guard.repo.listing import LINK, SUBMODULE, Entry, Listing, Paths
from guard.repo.snapshots.blobs import fetch_missing, read_blobs
from guard.repo.snapshots.patched import Patch, Patched
from guard.repo.snapshots.trees import Trees

_MAX_LINKS = 40  # as in Linux
_MAX_LINK_SIZE = 4096
_FEW_LINKS = 20  # are read one at a time. Whoever asks for more is likely to want all
_SHA1_LENGTH = 40


class Snapshot:
    """`get`, `is_folder` and `under` cost as much as the folders that they name. A search goes through all paths."""

    def __init__(self, repo: Repo | None) -> None:
        self.repo = repo
        self.oid_length = repo.oid_length if repo else _SHA1_LENGTH
        self._submodules: dict[str, bool] = {}
        self._targets: dict[Entry, str] = {}
        self._found: dict[tuple[str, ...], list[Entry]] = {}

    @cached_property
    def paths(self) -> Paths:
        raise NotImplementedError

    @staticmethod
    def of_commit(repo: Repo, commit: str) -> "Snapshot":
        return Stored(repo, Trees(repo, commit))

    def patched(self, patch: Patch) -> "Snapshot":
        """With these entries, whose blobs git has, in place of its own."""
        return Stored(self.repo, Patched(self.paths, patch, self.oid_length))

    @property
    def listing(self) -> Listing:
        return self.paths.whole()

    def get(self, path: str) -> Entry | None:
        return self.paths.get(path)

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
        return not path or self.paths.has_folder(path)

    def under(self, path: str) -> list[Entry]:
        """The files below a folder, or the file of that name."""
        entry = self.get(path)
        if entry:
            return [entry]
        return self.paths.below(path)

    def containing(self, *texts: str) -> list[Entry]:
        """The entries whose paths may hold one of the texts, in any ASCII letter case."""
        if texts not in self._found:
            self._found[texts] = self.paths.containing(*texts)
        return self._found[texts]

    def ending(self, *suffixes: str) -> list[Entry]:
        """The entries whose paths end so, in any letter case."""
        return self.containing(*(suffix + "\0" for suffix in suffixes))

    def in_subfolders(self, folders: Collection[str], name: str) -> list[Entry]:
        """The entries `FOLDER/*/NAME`, for each of the folders."""
        return one_level_below(self.ending(name.lower()), folders, name)

    @cached_property
    def links(self) -> list[Entry]:
        return self.paths.links()

    def keep_searches(self) -> None:
        """Spares the next run its searches through all paths, where that can be done."""

    def fetch(self, entries: Iterable[Entry]) -> None:
        """Brings, in one go, those of these files that a partial clone lacks."""
        if self.repo:
            fetch_missing(self.repo, (entry.oid for entry in entries if entry.oid and entry.mode != SUBMODULE))

    def read(self, entries: Iterable[Entry], limit: int) -> Iterator[tuple[Entry, bytes | None]]:
        """Each entry with its bytes, or with None if there are more than `limit`. The order may differ."""
        wanted = list(entries)
        if wanted:
            assert self.repo
            self.fetch(wanted)
            yield from zip(wanted, read_blobs(self.repo, [entry.oid for entry in wanted], limit), strict=True)

    def read_one(self, entry: Entry, limit: int) -> bytes | None:
        [(_, data)] = self.read([entry], limit)
        return data

    def hashed(self, entries: list[Entry]) -> list[Entry]:
        """The same entries, each with the id that git would give it."""
        return entries

    def target(self, link: Entry) -> str:
        if link not in self._targets:
            wanted = {link}
            if len(self._targets) == _FEW_LINKS:
                wanted.update(self.links)
            self._targets.update((each, decode(data or b"")) for each, data in self.read(wanted, _MAX_LINK_SIZE))
        return self._targets[link]

    def resolve(self, path: str) -> str | None:
        """Where a path leads through `..` and links, whether or not anything is there. None if it leaves the root."""
        done = [""]  # each folder on the way, from the root
        todo = path.split("/")[::-1]
        followed = 0
        while todo:
            segment = todo.pop()
            if segment in ("", "."):
                continue
            if segment == "..":
                if len(done) == 1:
                    return None
                done.pop()
                continue
            step = join(done[-1], segment)
            link = self._link(step)
            if not link or followed >= _MAX_LINKS:
                done.append(step)
                continue
            target = self.target(link)
            if re.match(r"[/\\]|[A-Za-z]:", target):
                return None
            todo += target.split("/")[::-1]
            followed += 1
        return done[-1]

    @cached_property
    def _links_by_path(self) -> dict[str, Entry]:
        return {link.path: link for link in self.links}

    def _link(self, path: str) -> Entry | None:
        return self._links_by_path.get(path)

    def follow(self, entry: Entry) -> Entry | None:
        """The regular file that an entry is or links to."""
        if entry.mode == LINK:
            return self.file_at(entry.path)
        if entry.is_file:
            return entry
        return None

    def file_at(self, path: str) -> Entry | None:
        """The regular file that a path leads to."""
        entry = self.get(self.resolve(path) or "")
        if entry and entry.is_file:
            return entry
        return None

    def in_submodule(self, path: str) -> bool:
        return any(map(self._is_submodule, parents(path)))

    def _is_submodule(self, path: str) -> bool:
        if path not in self._submodules:
            entry = self.get(path)
            self._submodules[path] = entry is not None and entry.mode == SUBMODULE
        return self._submodules[path]


def one_level_below(entries: Iterable[Entry], folders: Collection[str], name: str) -> list[Entry]:
    wanted = set(folders)
    ending = "/" + name
    named = (entry for entry in entries if entry.path.endswith(ending))
    return [entry for entry in named if folder_of(entry.path[: -len(ending)]) in wanted]


class Stored(Snapshot):
    """Files that git has: those of its index or of a commit."""

    def __init__(self, repo: Repo | None, paths: Paths) -> None:
        super().__init__(repo)
        self.paths = paths
