"""Views of the whole library: its numbers, the skills that nobody fetches, and how it differs from the disk."""

import time
from typing import NamedTuple

from guard.core import database
from guard.core.errors import GuardError
from guard.library.index import is_present
from guard.library.index.disk import is_unchanged
from guard.library.index.home import Home
from guard.library.index.scan import Scan
from guard.library.index.store import ForeignError, Store
from guard.library.index.trees import open_tree
from guard.library.index.updating import sources
from guard.library.records import Comparison, Contents, Json
from guard.library.rows import ACTIVE, ARCHIVED, STALE, STATES, Row
from guard.library.usage import FETCHED, SUGGESTED, USED

_RECENT_EVENTS = 10
_RARELY = 0.05


class Happening(NamedTuple):
    time: str  # ISO 8601
    event: str
    skill_id: str


class Stats(NamedTuple):
    skills: int
    states: dict[str, int]
    events: dict[str, int]
    recent: list[Happening]

    def to_json(self) -> Json:
        return {"version": 1, **self._asdict(), "recent": [each._asdict() for each in self.recent]}


class Neglected(NamedTuple):
    skill_id: str
    path: str
    suggested: int
    fetched: int
    used: int


def stats(home: Home, rows: list[Row]) -> Stats:
    active = home.usage.active_among(rows)
    states = dict.fromkeys(STATES, 0)
    for row in rows:
        if not is_unchanged(home, row):
            states[STALE] += 1
        elif row in active:
            states[ACTIVE] += 1
        else:
            states[row.state] += 1
    tallies = home.usage.tallies().values()
    events = {
        SUGGESTED: sum(tally.suggested for tally in tallies),
        FETCHED: sum(tally.fetched for tally in tallies),
        USED: sum(tally.used for tally in tallies),
    }
    recent = []
    for event in home.usage.recent(_RECENT_EVENTS):
        when = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(event.time))
        recent.append(Happening(when, event.kind, event.skill))
    return Stats(len(rows), states, events, recent)


def graveyard(home: Home, rows: list[Row], min_searches: int) -> list[Neglected]:
    paths: dict[str, str] = {}
    for row in rows:
        if row.state != ARCHIVED:
            paths.setdefault(row.name, row.path)
    neglected = []
    for name, tally in home.usage.tallies().items():
        if name in paths and tally.suggested >= min_searches and tally.fetched < tally.suggested * _RARELY:
            neglected.append(Neglected(name, home.shown(paths[name]), **tally._asdict()))
    return sorted(neglected, key=lambda skill: (-skill.suggested, skill.skill_id))


def compare(home: Home) -> Comparison:
    path = home.file()
    if is_present(path):
        try:
            with database.opened(path, database.PATIENCE) as db:
                store = Store(db, home.is_named)
                if store.is_built():
                    return _compare(home, store)
        except (database.DamagedError, database.OutOfReachError, ForeignError) as error:
            raise GuardError(f"cannot read the index: {error}; `guard skills index` rebuilds it") from None
    return _compare(home, None)


def _compare(home: Home, store: Store | None) -> Comparison:
    comparison = Comparison(has_index=store is not None, indexed={}, on_disk={})
    for source in sources(home, store):
        for difference in Scan(store, source, open_tree(home, source), home.loader):
            if difference.old:
                comparison.indexed[home.shown(difference.old.path)] = _contents(difference.old)
            if difference.new:
                comparison.on_disk[home.shown(difference.new.path)] = _contents(difference.new)
    return comparison


def _contents(row: Row) -> Contents:
    return Contents(row.declared_name, row.revision, row.description_digest, row.files, row.tools)
