"""A working tree with an editor's unsaved text laid over it."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property

from guard.core.paths import is_within, parents
from guard.core.text import encode
from guard.repo.listing import FILE, Entry, Listing, Paths
from guard.repo.snapshots.disk import blob_id
from guard.repo.snapshots.snapshot import Snapshot


class Unsaved(Snapshot):
    """Cheap to make anew for each keystroke, since it asks `tree`, which keeps its answers."""

    def __init__(self, tree: Snapshot, texts: Mapping[str, bytes]) -> None:
        super().__init__(tree.repo)
        self._tree = tree
        self._texts = texts

    @cached_property
    def _entries(self) -> dict[str, Entry]:
        entries = {}
        for path in self._texts:
            saved = self._tree.get(path)
            if saved and saved.is_file:
                entries[path] = saved._replace(oid="")
            else:
                entries[path] = Entry(FILE, "", path)
        return entries

    @cached_property
    def paths(self) -> Paths:
        return self._tree.listing.patched(self._entries)

    def get(self, path: str) -> Entry | None:
        return self._entries.get(path) or self._tree.get(path)

    def is_folder(self, path: str) -> bool:
        return self._tree.is_folder(path) or any(path in parents(file) for file in self._texts)

    def under(self, path: str) -> list[Entry]:
        saved = [entry for entry in self._tree.under(path) if entry.path not in self._texts]
        unsaved = [entry for entry in self._entries.values() if is_within(entry.path, path)]
        return sorted(saved + unsaved, key=lambda entry: encode(entry.path))

    def containing(self, *texts: str) -> list[Entry]:
        saved = [entry for entry in self._tree.containing(*texts) if entry.path not in self._texts]
        return saved + Listing.of(self._entries.values(), self.oid_length).containing(*texts)

    @cached_property
    def links(self) -> list[Entry]:
        return [link for link in self._tree.links if link.path not in self._texts]

    def read(self, entries: Iterable[Entry], limit: int) -> Iterator[tuple[Entry, bytes | None]]:
        saved = []
        for entry in entries:
            text = self._texts.get(entry.path)
            if text is None or entry.oid:
                saved.append(entry)
            elif len(text) > limit:
                yield entry, None
            else:
                yield entry, text
        yield from self._tree.read(saved, limit)

    def hashed(self, entries: list[Entry]) -> list[Entry]:
        """Unsaved text is hashed as it is, without git's conversions."""
        saved = iter(self._tree.hashed([entry for entry in entries if entry.path not in self._texts]))
        hashed = []
        for entry in entries:
            if entry.path in self._texts:
                text = self._texts[entry.path]
                hashed.append(entry._replace(oid=blob_id(self.repo, len(text), [text])))
            else:
                hashed.append(next(saved))
        return hashed

    def target(self, link: Entry) -> str:
        return self._tree.target(link)

    def resolve(self, path: str) -> str | None:
        return self._tree.resolve(path)

    def tracks(self, path: str) -> bool:
        return self._tree.tracks(path)

    def ignores(self, path: str) -> bool:
        return self._tree.ignores(path)

    def is_forced(self, path: str) -> bool:
        return self._tree.is_forced(path)

    def in_context(self, path: str) -> str:
        return self._tree.in_context(path)
