"""Keeping the index whole and true: building it, bringing it up to date, and replacing a ruined one."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from typing import TypeVar

from guard.core import database
from guard.core.console import warn
from guard.core.errors import GuardError, UsageError, reason
from guard.library.index.home import Home
from guard.library.index.scan import Difference, Scan, open_tree
from guard.library.index.store import ForeignError, Row, Store
from guard.library.states import REGISTERED, STALE
from guard.library.usage import Transition, Usage, UsageRecordsError
from guard.repo.snapshots.disk import OnDisk

Value = TypeVar("Value")
_ATTEMPTS = 3  # another process may replace the same ruined index under us


class Outcome:
    def __init__(self) -> None:
        self.added: list[Row] = []
        self.changed: list[Row] = []
        self.removed: list[Row] = []
        self.transitions: list[Transition] = []
        self.total = 0
        self.broken: list[Row] = []

    def note(self, difference: Difference) -> None:
        old, new, _ = difference
        if new and not old:
            self.added.append(new)
            self.transitions.append(Transition(new.name, "", new.state))
        elif old and not new:
            self.removed.append(old)
            self.transitions.append(Transition(old.name, old.revision, "REMOVED"))
        elif old and new and old.identity != new.identity:
            self.changed.append(new)
            self.transitions += Transition(old.name, old.revision, STALE), Transition(new.name, "", new.state)


class Indexer:
    def __init__(self, home: Home, patience: float = database.PATIENCE) -> None:
        self.home, self.usage, self._patience = home, Usage(home.usage, patience), patience
        self._memory: Store | None = None
        self._warned = False

    @contextmanager
    def optional_usage(self) -> Iterator[Usage]:
        """Trouble with the usage records is said once, and stops nothing."""
        try:
            yield self.usage
        except UsageRecordsError as error:
            if not self._warned:
                warn(str(error))
            self._warned = True

    def sources(self, store: Store | None) -> list[str]:
        """The repository and what is registered. A named index starts with the current repository or folder."""
        own, registered = self.home.stored(self.home.root), None
        with self.optional_usage() as usage:
            registered = usage.sources()
        if registered is None or (self.home.is_named and not registered):  # without its records, keep what it has
            registered = store.sources() if store else []
        return registered if self.home.is_named and registered else list(dict.fromkeys([own, *registered]))

    def read(self, work: Callable[[Store], Value]) -> Value:
        """Builds a missing index first: in memory, where it cannot be written."""

        def whole(store: Store) -> Value:
            if not store.is_built():
                self._update(store, lambda _: [])
            return work(store)

        if not self._memory:
            try:
                return self.with_store(whole)
            except _OutOfReachError as error:
                warn(f"{error}; using a temporary one")
                self._memory = Store(database.MEMORY)
        return whole(self._memory)

    def update(self, scans: Callable[[Store], Iterable[Scan]] | None = None) -> Outcome:
        """Runs these scans or, by default and wherever there is no index yet, one of every source."""
        return self.with_store(lambda store: self._update(store, scans))

    def update_folders(self, source: str, folders: Iterable[str], tree: OnDisk | None = None) -> Outcome:
        return self.update(
            lambda store: [Scan(store, source, tree or open_tree(self.home, source), self.home.loader, folders)]
        )

    def with_store(self, work: Callable[[Store], Value]) -> Value:
        """Does the work on the index as it is, or on an empty one in place of a ruined one."""
        path = self.home.index
        # A file that the user named is replaced only where our usage records beside it show that it was ours.
        has_records = os.path.exists(self.home.usage)
        attempts = _ATTEMPTS
        while True:
            attempts -= 1
            try:
                database.create_private(path)
            except OSError as error:
                raise _OutOfReachError(f"cannot write the index: {reason(error)}") from None
            try:
                with closing(Store(path, self._patience)) as store:
                    return work(store)
            except (*database.ERRORS, ForeignError) as error:
                is_foreign = isinstance(error, ForeignError)
                trouble = f"cannot write the index {path}: {reason(error)}"
                if not attempts or "locked" in str(error):
                    raise _OutOfReachError(trouble) from None
                if is_foreign or database.is_damage(error):
                    if self.home.is_named and (is_foreign or not has_records):
                        raise UsageError(f"{path} is not a guard index; name another file, or remove it") from None
                    if not database.discard(path):
                        raise _OutOfReachError(trouble) from None
                    warn(f"rebuilding the index: {reason(error)}")

    def _update(self, store: Store, scans: Callable[[Store], Iterable[Scan]] | None) -> Outcome:
        outcome = Outcome()
        store.db.execute("PRAGMA synchronous = OFF")  # after a power cut it is rebuilt
        with database.writing(store.db):
            if is_new := not store.is_built():
                store.create()
            for scan in self._all_scans(store, outcome) if is_new or not scans else scans(store):
                self._apply(store, scan, outcome)
        outcome.total = store.db.execute("SELECT count(*) FROM skills").fetchone()[0]
        outcome.broken = store.rows(f"state = '{REGISTERED}'")
        if not store.is_memory and (outcome.transitions or is_new):
            with self.optional_usage() as usage:
                usage.transitions(outcome.transitions)
                for source in store.sources() if self.home.is_named else ():
                    usage.set_source(source)
        return outcome

    def _all_scans(self, store: Store, outcome: Outcome) -> Iterator[Scan]:
        sources = self.sources(store)
        for source in set(store.sources()).difference(sources):
            for path in store.seen(source):
                outcome.note(Difference(store.row(path), None))
                store.remove(path)
            store.set_stamp(source, None)
        for source in sources:
            if not os.path.isdir(self.home.absolute(source)):
                warn(f"the registered folder {self.home.shown(source)} is missing")
            yield Scan(store, source, open_tree(self.home, source), self.home.loader)

    def _apply(self, store: Store, scan: Scan, outcome: Outcome) -> None:
        for difference in scan:
            outcome.note(difference)
            old, new, text = difference
            if old and new and old.revision == new.revision:
                if old != new:
                    store.refresh(new)
                continue
            if old:
                store.remove(old.path)
            if new:
                store.add(new, text)
        if store.stamp(scan.source) != scan.stamp:
            store.set_stamp(scan.source, scan.stamp)


class _OutOfReachError(GuardError):
    """The index is not damaged, but cannot be written here."""
