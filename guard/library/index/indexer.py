"""Keeping the index whole and true: building it, and bringing it up to date."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from guard.core import database
from guard.core.console import warn
from guard.library.index import opening, stand_in
from guard.library.index.home import Home
from guard.library.index.rows import Difference, Part, Row
from guard.library.index.store import Store
from guard.library.records import Skill, Update
from guard.library.states import REMOVED, STALE
from guard.library.usage import Transition, Usage, UsageRecordsError

Value = TypeVar("Value")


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
                self._update(store, Part("", folders=()))  # nothing, if another process has built it meanwhile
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

    def update_part(self, part: Part) -> Update:
        return self.with_store(lambda store: self._update(store, part))

    def with_store(self, work: Callable[[Store], Value]) -> Value:
        return opening.with_store(self.home, self.file(), self._patience, work)

    def file(self) -> str:
        """The index or, where that cannot be written and `update` has made one, its stand-in."""
        if self._needs_stand_in():
            return stand_in.current(self.home.index) or self.home.index
        return self.home.index

    def _needs_stand_in(self) -> bool:
        return not self.home.is_named and stand_in.is_read_only(self.home.index)

    def _update(self, store: Store, part: Part | None = None) -> Update:
        """Where there is no index yet, the whole is built, whatever the part."""
        from guard.library.index import updating  # git's working tree, which a search does without

        with store.writing():
            is_new = not store.is_built()
            if is_new:
                store.create()
            if part and not is_new:
                differences = list(updating.update_part(store, self.home, part))
            else:
                differences = list(updating.update_whole(store, self.home, self.sources(store)))
        if store is not self._memory and (differences or is_new):
            self._record(store, differences)
        return self._summary(store, differences)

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
