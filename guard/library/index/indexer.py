"""Keeping the index whole and true: building it, bringing it up to date, and replacing a ruined one."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from guard.core import database
from guard.core.console import warn
from guard.core.errors import UsageError
from guard.library.index.home import Home
from guard.library.index.scan import Difference, Scan, open_tree
from guard.library.index.store import ForeignError, Row, Store
from guard.library.records import Skill, Update
from guard.library.states import REMOVED, STALE
from guard.library.usage import Transition, Usage, UsageRecordsError
from guard.repo.snapshots.snapshot import Snapshot
from guard.repo.snapshots.worktree import WorkTree
from guard.skills.find import ROOT_SKILL_PARTS

Value = TypeVar("Value")
Scans = Callable[[Store], Iterable[Scan]]
_ATTEMPTS = 3  # another process may replace the same ruined index under us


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
        return on_whole_index(self._memory)

    def update(self, scans: Scans | None = None) -> Update:
        """Runs these scans or, by default and wherever there is no index yet, one of every source."""
        return self.with_store(lambda store: self._update(store, scans))

    def update_folders(self, source: str, folders: Iterable[str]) -> Update:
        return self.update(lambda store: [Scan(store, source, open_tree(self.home, source), self.home.loader, folders)])

    def update_in_repo(self, staged: Snapshot, folders: Collection[str], and_known: bool) -> Update:
        """Git looks only where skills are or were, so a large repository with few skills stays quick."""

        def scans(store: Store) -> Iterator[Scan]:
            chosen = set(folders)
            if and_known:
                chosen.update(store.seen(""))
            paths = chosen - {""}
            if "" in chosen:
                paths.update(ROOT_SKILL_PARTS)
            if self.home.repo and paths:
                yield Scan(store, "", WorkTree(self.home.repo, sorted(paths), staged), self.home.loader, chosen)

        return self.update(scans)

    def with_store(self, work: Callable[[Store], Value]) -> Value:
        """Does the work on the index as it is, or on an empty one in place of a ruined one."""
        path = self.home.index
        # A file that the user named is replaced only where our usage records beside it show that it was ours.
        is_ours = not self.home.is_named or os.path.exists(self.home.usage)
        stranger = UsageError(f"{path} is not a guard index; name another file, or remove it")
        for _ in range(_ATTEMPTS):
            try:
                database.create_private(path)
                with database.opened(path, self._patience, discard_if_damaged=is_ours) as db:
                    return work(Store(db, is_named=self.home.is_named))
            except ForeignError:
                raise stranger from None
            except database.DamagedError as error:
                if not is_ours:
                    raise stranger from None
                trouble = str(error)
                warn(f"rebuilding the index: {trouble}")
            except database.OutOfReachError as error:
                trouble = str(error)
                if "locked" in trouble:
                    break
        raise database.OutOfReachError(f"cannot write the index {path}: {trouble}")

    def _update(self, store: Store, scans: Scans | None) -> Update:
        store.db.execute("PRAGMA synchronous = OFF")  # after a power cut it is rebuilt
        differences: list[Difference] = []
        with database.writing(store.db):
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
