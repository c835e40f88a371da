"""Views of the whole library: its numbers, the skills that nobody fetches, and how it differs from the disk."""

import time

from guard.core import database
from guard.core.errors import GuardError
from guard.library.find import is_present
from guard.library.index.disk import is_unchanged
from guard.library.index.indexer import Indexer
from guard.library.index.rows import Row
from guard.library.index.scan import Scan
from guard.library.index.store import ForeignError, Store
from guard.library.index.trees import open_tree
from guard.library.records import Comparison, Contents, Happening, Neglected, Stats
from guard.library.states import ARCHIVED, STALE, STATES
from guard.library.usage import FETCHED, SUGGESTED, USED

_RECENT_EVENTS = 10
_RARELY = 0.05


def stats(indexer: Indexer) -> Stats:
    rows = indexer.read(Store.rows)
    active = indexer.usage.active()
    states = dict.fromkeys(STATES, 0)
    for row in rows:
        if is_unchanged(indexer.home, row):
            states[row.state_given(active)] += 1
        else:
            states[STALE] += 1
    tallies = indexer.usage.tallies().values()
    events = {
        SUGGESTED: sum(tally.suggested for tally in tallies),
        FETCHED: sum(tally.fetched for tally in tallies),
        USED: sum(tally.used for tally in tallies),
    }
    recent = []
    for event in indexer.usage.recent(_RECENT_EVENTS):
        when = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(event.time))
        recent.append(Happening(when, event.kind, event.skill))
    return Stats(len(rows), states, events, recent)


def graveyard(indexer: Indexer, min_searches: int) -> list[Neglected]:
    paths: dict[str, str] = {}
    for row in indexer.read(Store.rows):
        if row.state != ARCHIVED:
            paths.setdefault(row.name, row.path)
    neglected = []
    for name, tally in indexer.usage.tallies().items():
        if name in paths and tally.suggested >= min_searches and tally.fetched < tally.suggested * _RARELY:
            neglected.append(Neglected(name, indexer.home.shown(paths[name]), **tally._asdict()))
    return sorted(neglected, key=lambda skill: (-skill.suggested, skill.skill_id))


def compare(indexer: Indexer) -> Comparison:
    path = indexer.file()
    if is_present(path):
        try:
            with database.opened(path, database.PATIENCE) as db:
                store = Store(db, indexer.home.is_named)
                if store.is_built():
                    return _compare(indexer, store)
        except (database.DamagedError, database.OutOfReachError, ForeignError) as error:
            raise GuardError(f"cannot read the index: {error}; `guard skills index` rebuilds it") from None
    return _compare(indexer, None)


def _compare(indexer: Indexer, store: Store | None) -> Comparison:
    home = indexer.home
    comparison = Comparison(has_index=store is not None, indexed={}, on_disk={})
    for source in indexer.sources(store):
        for difference in Scan(store, source, open_tree(home, source), home.loader):
            if difference.old:
                comparison.indexed[home.shown(difference.old.path)] = _contents(difference.old)
            if difference.new:
                comparison.on_disk[home.shown(difference.new.path)] = _contents(difference.new)
    return comparison


def _contents(row: Row) -> Contents:
    return Contents(row.declared_name, row.revision, row.description_digest, row.files, row.tools)
