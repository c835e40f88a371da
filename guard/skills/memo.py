"""What follows from a file's bytes alone, worked out once for each blob."""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from guard.core.parallel import in_shares
from guard.repo.cache import Cache
from guard.repo.listing import Entry
from guard.repo.snapshots.snapshot import Snapshot
from guard.skills import MAX_SIZE

Value = TypeVar("Value")

_FEW_TEXTS = 20  # that are quicker to search for than all answers are to load


class Reading(NamedTuple):
    """Where files are read from, and how the cache is used for them."""

    snapshot: Snapshot
    remembers: bool = True  # whether the cache may be written
    few: int = 0  # so many files are read afresh, without a look at the cache

    def cache(self, kind: str, files: list[Entry]) -> Cache:
        """A file that git has not hashed has no entry in it."""
        if len(files) > self.few and any(file.oid for file in files):
            return Cache(self.snapshot.repo, kind, self.remembers)
        return Cache(None, kind)

    def each(self, work_out: Callable[[Entry, bytes | None], Value], files: list[Entry]) -> dict[Entry, Value]:
        """`work_out` gets None for a file past the limit."""

        def work(share: Sequence[Entry]) -> list[tuple[Entry, Value]]:
            return [(file, work_out(file, data)) for file, data in self.snapshot.read(share, MAX_SIZE)]

        return dict(in_shares(work, files))

    def recall(self, kind: str, keys: dict[Entry, str], revive: Callable[[Any], Value]) -> dict[Entry, Value]:
        """Those of the `answers` that the cache has."""
        cached = self.cache(kind, list(keys)).values(keys.values())
        return {file: revive(cached[key]) for file, key in keys.items() if key in cached}

    def answers(
        self,
        kind: str,
        keys: dict[Entry, str],
        work_out: Callable[[Entry, bytes | None], Value],
        revive: Callable[[Any], Value],
        marks: Callable[[Value], Sequence[str]] = lambda _: (),
    ) -> dict[Entry, Value]:
        """Each file's key stands for all that its answer depends on, and is empty if git has not hashed the file.

        `kind` names the cache, and `revive` makes a value of what JSON has left of it.
        """
        found = self.recall(kind, keys, revive)
        missing = {file: key or "/" + file.path for file, key in keys.items() if file not in found}
        one_of_each = {key: file for file, key in missing.items()}
        fresh = self.each(work_out, list(one_of_each.values()))
        rows = [(keys[file], marks(value), value) for file, value in fresh.items() if keys[file]]
        self.cache(kind, list(keys)).store(rows)
        return found | {file: fresh[one_of_each[key]] for file, key in missing.items()}


class Memo(Generic[Value]):
    """The answers that depend on a file's bytes alone, which are also kept for the rest of the run."""

    def __init__(
        self,
        reading: Reading,
        kind: str,
        work_out: Callable[[bytes | None], Value],
        revive: Callable[[Any], Value],
        marks: Callable[[Value], Sequence[str]] = lambda _: (),
    ) -> None:
        self._reading = reading
        self._kind = kind
        self._work_out = work_out
        self._revive = revive
        self._marks = marks
        self._known: dict[Entry, Value] = {}

    def of(self, files: Iterable[Entry]) -> dict[Entry, Value]:
        wanted = list(files)
        unknown = {file: file.oid for file in wanted if file not in self._known}
        if unknown:
            self._known |= self._reading.answers(self._kind, unknown, self._read, self._revive, self._marks)
        return {file: self._known[file] for file in wanted}

    def recall(self, files: list[Entry]) -> dict[Entry, Value]:
        """Only the answers that need no reading."""
        unknown = {file: file.oid for file in files if file not in self._known}
        self._known |= self._reading.recall(self._kind, unknown, self._revive)
        return {file: self._known[file] for file in files if file in self._known}

    def marked(self, files: list[Entry], texts: Sequence[str]) -> list[Entry]:
        """Without the files of which the cache knows that their answers have none of the texts as a mark."""
        cache = self._reading.cache(self._kind, files)
        return _not_ruled_out(files, cache.candidates([file.oid for file in files], texts))

    def mentioning(self, files: list[Entry], texts: Collection[str]) -> list[Entry]:
        """Without the files of which the cache knows that their answers hold none of the texts."""
        if len(texts) > _FEW_TEXTS:
            return files
        cache = self._reading.cache(self._kind, files)
        return _not_ruled_out(files, cache.mentioning([file.oid for file in files], texts))

    def _read(self, _: Entry, data: bytes | None) -> Value:
        return self._work_out(data)


def _not_ruled_out(files: list[Entry], oids: list[str]) -> list[Entry]:
    """A link's id says nothing of the file that it leads to."""
    candidates = set(oids)
    return [file for file in files if file.oid in candidates or not file.is_file]
