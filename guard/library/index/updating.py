"""Writing what scans find into the index."""

import os
from collections.abc import Iterator

from guard.core.console import warn
from guard.library.index.home import Home
from guard.library.index.rows import Difference, Part
from guard.library.index.scan import Scan
from guard.library.index.store import Store
from guard.library.index.trees import open_tree, tree_around


def update_whole(store: Store, home: Home, sources: list[str]) -> Iterator[Difference]:
    """Like `update_part`, for all of these sources. Skills of any other source are removed."""
    for source in set(store.sources()).difference(sources):
        for path in store.seen(source):
            yield Difference(store.row(path), None)
            store.remove(path)
        store.remove_source(source)
    for source in sources:
        if not os.path.isdir(home.absolute(source)):
            warn(f"the registered folder {home.shown(source)} is missing")
        yield from _apply(store, Scan(store, source, open_tree(home, source), home.loader))


def update_part(store: Store, home: Home, part: Part) -> Iterator[Difference]:
    """Yields the skills that came, went or changed."""
    folders = set(part.folders)
    if part.and_known:
        folders.update(store.seen(part.source))
    if not folders:
        return
    if part.files:
        tree = tree_around(part.files, folders)
    else:
        tree = open_tree(home, part.source)
    yield from _apply(store, Scan(store, part.source, tree, home.loader, folders))


def _apply(store: Store, scan: Scan) -> Iterator[Difference]:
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
