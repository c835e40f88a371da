"""Keeping the index whole and true: building it, and bringing it up to date with the disk."""

import os
from collections.abc import Callable, Iterable, Iterator

from guard.core.console import warn
from guard.library.index.home import Home
from guard.library.index.scan import Scan
from guard.library.index.store import Store
from guard.library.index.trees import open_tree, tree_around
from guard.library.rows import Difference, Row
from guard.library.updates import Skill, Update
from guard.repo.snapshots.snapshot import Snapshot


def update_whole(home: Home) -> Update:
    return home.with_store(lambda store: _update(home, store, _whole(home, store)), writes=True)


def update_part(home: Home, source: str, choose: Callable[[Store], set[str]], files: Snapshot | None = None) -> Update:
    """Looks only at the folders of one source that `choose` gives.

    `files` is git's index or the working tree, where the caller has read it already.
    """

    def differences(store: Store) -> Iterator[Difference]:
        folders = choose(store)
        if not folders:
            return
        tree = tree_around(files, folders) if files else open_tree(home, source)
        yield from _apply(store, Scan(store, source, tree, home.loader, folders))

    return home.with_store(lambda store: _update(home, store, differences(store)), writes=True)


def build(home: Home, store: Store) -> None:
    """Does nothing if another process has built the index meanwhile."""
    _update(home, store, ())


def sources(home: Home, store: Store | None) -> list[str]:
    """The repository and what is registered. A named index starts with the current repository or folder."""
    registered = None
    with home.usage.optional():
        registered = home.usage.sources()
    has_lost_records = registered is None or (home.is_named and not registered)
    if store and has_lost_records:
        registered = store.sources()
    if home.is_named and registered:
        return registered
    own = home.stored(home.root)
    return list(dict.fromkeys([own, *(registered or [])]))


def as_skill(home: Home, row: Row) -> Skill:
    return Skill(row.name, row.state, home.shown(row.path), row.problem)


def _update(home: Home, store: Store, work: Iterable[Difference]) -> Update:
    """`work` writes as it is iterated. Where there is no index yet, the whole is built in its place."""
    with store.writing():
        is_new = not store.is_built()
        if is_new:
            store.create()
            work = _whole(home, store)
        differences = list(work)
    if (differences or is_new) and not store.is_in_memory:
        _record(home, store, differences)
    return _summary(home, store, differences)


def _whole(home: Home, store: Store) -> Iterator[Difference]:
    wanted = sources(home, store)
    for source in set(store.sources()).difference(wanted):
        for path in store.seen(source):
            yield Difference(store.row(path), None)
            store.remove(path)
        store.remove_source(source)
    for source in wanted:
        if not os.path.isdir(home.absolute(source)):
            warn(f"the registered folder {home.shown(source)} is missing")
        yield from _apply(store, Scan(store, source, open_tree(home, source), home.loader))


def _apply(store: Store, scan: Scan) -> Iterator[Difference]:
    """Yields the skills that came, went or changed, without their text, which need not be held."""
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


def _record(home: Home, store: Store, differences: list[Difference]) -> None:
    with home.usage.optional():
        home.usage.reindexed(differences)
        if home.is_named:
            for source in store.sources():
                home.usage.add_source(source)


def _summary(home: Home, store: Store, differences: list[Difference]) -> Update:
    broken = [as_skill(home, row) for row in store.broken()]
    update = Update(added=[], changed=[], removed=[], broken=broken, total=store.count())
    for old, new, _ in differences:
        if old and new:
            update.changed.append(as_skill(home, new))
        elif new:
            update.added.append(as_skill(home, new))
        elif old:
            update.removed.append(as_skill(home, old))
    return update
