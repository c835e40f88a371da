"""What follows from a file's bytes alone, worked out once for each blob."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from guard.core.parallel import in_shares
from guard.repo.cache import Cache
from guard.repo.listing import Entry
from guard.repo.snapshots.snapshot import Snapshot
from guard.skills import MAX_SIZE

Value = TypeVar("Value")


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

    def each(self, work_out: Callable[[bytes | None], Value], files: list[Entry]) -> dict[Entry, Value]:
        """`work_out` gets None for a file past the limit."""

        def work(share: Sequence[Entry]) -> list[tuple[Entry, Value]]:
            return [(file, work_out(data)) for file, data in self.snapshot.read(share, MAX_SIZE)]

        return dict(in_shares(work, files))


class Memo(Generic[Value]):
    """`kind` names its cache, and `revive` makes a value of what JSON has left of it."""

    def __init__(
        self,
        reading: Reading,
        kind: str,
        work_out: Callable[[bytes | None], Value],
        revive: Callable[[Any], Value],
        label: Callable[[Value], object] = lambda _: "",
    ) -> None:
        self._reading = reading
        self._kind = kind
        self._work_out = work_out
        self._revive = revive
        self._label = label
        self.known: dict[Entry, Value] = {}

    def of(self, files: Iterable[Entry]) -> dict[Entry, Value]:
        wanted = list(files)
        unknown = [file for file in wanted if file not in self.known]
        if unknown:
            self._learn(unknown)
        return {file: self.known[file] for file in wanted}

    def _learn(self, files: list[Entry]) -> None:
        cache = self._reading.cache(self._kind, files)
        cached = cache.values(file.oid for file in files)
        self.known.update({file: self._revive(cached[file.oid]) for file in files if file.oid in cached})
        missing = [file for file in files if file.oid not in cached]
        one_of_each = {_key(file): file for file in missing}
        fresh = self._reading.each(self._work_out, list(one_of_each.values()))
        cache.store([(file.oid, self._label(value), value) for file, value in fresh.items() if file.oid])
        self.known.update({file: fresh[one_of_each[_key(file)]] for file in missing})


def _key(file: Entry) -> str:
    return file.oid or "/" + file.path
