"""What follows from a file's bytes alone, worked out once for each blob."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Generic, TypeVar

from guard.core.parallel import in_shares
from guard.repo.cache import Cache
from guard.repo.listing import Entry
from guard.repo.snapshots.snapshot import Snapshot
from guard.skills.find import MAX_SIZE

Value = TypeVar("Value")


class Memo(Generic[Value]):
    """`revive` makes a value of what JSON has left of it. A file that git has not hashed is always read afresh."""

    def __init__(
        self,
        snapshot: Snapshot,
        cache: Cache,
        work_out: Callable[[bytes | None], Value],
        revive: Callable[[Any], Value],
        label: Callable[[Value], str] = lambda _: "",
    ) -> None:
        self._snapshot = snapshot
        self._cache = cache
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
        values = {oid: self._revive(plain) for oid, plain in self._cache.values(map(_key, files)).items()}
        missing = {_key(file): file for file in files if file.oid not in values}
        fresh = read_each(self._snapshot, self._work_out, list(missing.values()))
        self._cache.store([(file.oid, self._label(value), value) for file, value in fresh.items() if file.oid])
        values.update((_key(file), value) for file, value in fresh.items())
        self.known.update((file, values[_key(file)]) for file in files)


def _key(file: Entry) -> str:
    return file.oid or "/" + file.path


def read_each(snapshot: Snapshot, work_out: Callable[[bytes | None], Value], files: list[Entry]) -> dict[Entry, Value]:
    """`work_out` gets None for a file past the limit."""

    def work(share: Sequence[Entry]) -> list[tuple[Entry, Value]]:
        return [(file, work_out(data)) for file, data in snapshot.read(share, MAX_SIZE)]

    return dict(in_shares(work, files))
