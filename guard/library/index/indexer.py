"""Keeping the index whole and true: building it, and bringing it up to date."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from guard.core import database
from guard.core.console import warn
from guard.library.index import opening, stand_in
from guard.library.index.home import Home
from guard.library.index.scan import Difference, Scan
from guard.library.index.store import Row, Store
from guard.library.index.trees import open_tree, tree_around
from guard.library.records import Skill, Update
from guard.library.states import REMOVED, STALE
from guard.library.usage import Transition, Usage, UsageRecordsError
from guard.repo.snapshots.snapshot import Snapshot

Value = TypeVar("Value")
Scans = Callable[[Store], Iterable[Scan]]


class Indexer:
    def __init__(self, home: Home, patience: float = database.PATIENCE) -> None:
        self.home = home
        self.usage = Usage(home.usage, patience)
        self._patience = patience
        self._memory: Store | None = None
        self._has_warned = False

    @contextmanager
    def optional_usage(self) -> Iterator[Usage]:
        """Trouble with the usage records is said once, and stops nothing."""
        try:
            yield self.usage
        except UsageRecordsError as error:
            if not self._has_warned:
                warn(str(error))
            self._has_warned = True

    def sources(self, store: Store | None) -> list[str]:
        """The repository and what is registered. A named index starts with the current repository or folder."""
        registered = None
        with self.optional_usage() as usage:
            registered = usage.sources()
        has_lost_records = registered is None or (self.home.is_named and not registered)
        if store and has_lost_records:
            registered = store.sources()
        if self.home.is_named and registered:
            return registered
        own = self.home.stored(self.home.root)
        return list(dict.fromkeys([own, *(registered or [])]))

    def as_skill(self, row: Row) -> Skill:
        return Skill(row.name, row.state, self.home.shown(row.path), row.problem)

    def read(self, work: Callable[[Store], Value]) -> Value:
        """Builds a missing index first: in memory, where it cannot be written."""

        def on_whole_index(store: Store) -> Value:
            if not store.is_built():
                self._update(store, lambda store: [])
            return work(store)

        if not self._memory:
            try:
                return self.with_store(on_whole_index)
            except database.OutOfReachError as error:
                warn(f"{error}; using a temporary one")
                self._memory = Store(database.connect(database.MEMORY, self._patience))
        with database.diagnosed():
            return on_whole_index(self._memory)

    def update(self) -> Update:
        """Scans every source."""
        path = self.home.index
        if self._needs_stand_in():
            path = stand_in.prepare(path)
            warn(f"the index is read-only here, so {path} stands in for it")
        update = opening.with_store(self.home, path, self._patience, self._update)
        self._memory = None
        return update

    def update_folders(self, source: str, folders: Iterable[str]) -> Update:
        def scans(store: Store) -> Iterator[Scan]:
            yield Scan(store, source, open_tree(self.home, source), self.home.loader, folders)

        return self.with_store(lambda store: self._update(store, scans))

    def update_in_repo(self, files: Snapshot, folders: Collection[str], and_known: bool) -> Update:
        def scans(store: Store) -> Iterator[Scan]:
            chosen = set(folders)
            if and_known:
                chosen.update(store.seen(""))
            if chosen:
                yield Scan(store, "", tree_around(files, chosen), self.home.loader, chosen)

        return self.with_store(lambda store: self._update(store, scans))

    def with_store(self, work: Callable[[Store], Value]) -> Value:
        return opening.with_store(self.home, self.file(), self._patience, work)

    def file(self) -> str:
        """The index or, where that cannot be written and `update` has made one, its stand-in."""
        if self._needs_stand_in():
            return stand_in.current(self.home.index) or self.home.index
        return self.home.index

    def _needs_stand_in(self) -> bool:
        return not self.home.is_named and stand_in.is_read_only(self.home.index)

    def _update(self, store: Store, scans: Scans | None = None) -> Update:
        """Runs these scans or, by default and wherever there is no index yet, one of every source."""
        differences: list[Difference] = []
        with store.writing():
            is_new = not store.is_built()
            if is_new:
                store.create()
            if is_new or not scans:
                sources = self.sources(store)
                differences += _forget_other_sources(store, sources)
                chosen: Iterable[Scan] = (self._scan_of(store, source) for source in sources)
            else:
                chosen = scans(store)
            for scan in chosen:
                differences += _apply(store, scan)
        if store is not self._memory and (differences or is_new):
            self._record(store, differences)
        return self._summary(store, differences)

    def _scan_of(self, store: Store, source: str) -> Scan:
        if not os.path.isdir(self.home.absolute(source)):
            warn(f"the registered folder {self.home.shown(source)} is missing")
        return Scan(store, source, open_tree(self.home, source), self.home.loader)

    def _record(self, store: Store, differences: list[Difference]) -> None:
        transitions = []
        for old, new, _ in differences:
            if old:
                transitions.append(Transition(old.name, old.revision, STALE if new else REMOVED))
            if new:
                transitions.append(Transition(new.name, "", new.state))
        with self.optional_usage() as usage:
            usage.transitions(transitions)
            if self.home.is_named:
                for source in store.sources():
                    usage.add_source(source)

    def _summary(self, store: Store, differences: list[Difference]) -> Update:
        broken = [self.as_skill(row) for row in store.broken()]
        update = Update(added=[], changed=[], removed=[], broken=broken, total=store.count())
        for old, new, _ in differences:
            if old and new:
                update.changed.append(self.as_skill(new))
            elif new:
                update.added.append(self.as_skill(new))
            elif old:
                update.removed.append(self.as_skill(old))
        return update


def _forget_other_sources(store: Store, sources: list[str]) -> Iterator[Difference]:
    for source in set(store.sources()).difference(sources):
        for path in store.seen(source):
            yield Difference(store.row(path), None)
            store.remove(path)
        store.remove_source(source)


def _apply(store: Store, scan: Scan) -> Iterator[Difference]:
    """Writes what the scan finds, and yields the skills that came, went or changed."""
    for old, new, text in scan:
        if old and new and old.revision == new.revision:
            if old != new:
                store.refresh(new)
            if old.identity != new.identity:
                yield Difference(old, new)
            continue
        if old:
            store.remove(old.path)
        if new:
            store.add(new, text)
        yield Difference(old, new)
    if store.stamp(scan.source) != scan.stamp:
        store.set_stamp(scan.source, scan.stamp)
