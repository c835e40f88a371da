"""Usage records and registered folders: what cannot be rebuilt, and so is never discarded."""

import os
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from guard.core import database
from guard.core.console import warn
from guard.core.errors import GuardError
from guard.core.text import decode, encode, shorten, well_formed
from guard.library.rows import ACTIVE, INDEXED, STALE, Difference, Row

SUGGESTED = "SUGGESTED"
FETCHED = "FETCHED"
USED = "USED"
SESSION_END = "SESSION_END"
REMOVED = "REMOVED"  # from the index; recorded like a change of state

VERSION = 1
MAX_EVENTS = 10_000  # of use, and as many again of changes of state; the tallies keep the totals
MAX_LESSONS = 20  # for each skill
_RECENT = 30 * 60  # a fetch this soon after a search is taken to answer it
_SCHEMA = (
    "CREATE TABLE events (id INTEGER PRIMARY KEY, time REAL, kind TEXT, skill TEXT, detail TEXT, session TEXT)",
    "CREATE TABLE changes (id INTEGER PRIMARY KEY, time REAL, kind TEXT, skill TEXT, detail TEXT)",
    """CREATE TABLE tallies (
        skill TEXT PRIMARY KEY, suggested INTEGER DEFAULT 0, fetched INTEGER DEFAULT 0, used INTEGER DEFAULT 0,
        last_words TEXT DEFAULT '', last_time REAL DEFAULT 0)""",
    "CREATE TABLE lessons (skill TEXT, words TEXT, fetches INTEGER, time REAL, PRIMARY KEY (skill, words))",
    "CREATE TABLE marks (skill TEXT, revision TEXT, state TEXT, PRIMARY KEY (skill, revision, state))",
    "CREATE TABLE sources (path BLOB PRIMARY KEY)",
    f"PRAGMA user_version = {VERSION}",
)


class UsageRecordsError(GuardError):
    """The records cannot be read or written. Search and fetch go on without them."""


class Event(NamedTuple):
    time: float
    kind: str
    skill: str
    detail: str


class Tally(NamedTuple):
    suggested: int = 0
    fetched: int = 0
    used: int = 0


class Usage:
    """Records go by a skill's id, so they follow it through moves, copies and worktrees."""

    def __init__(self, path: str, patience: float = database.PATIENCE) -> None:
        self.path = path
        self._patience = patience
        self._db: sqlite3.Connection | None = None
        self._has_warned = False

    def close(self) -> None:
        if self._db:
            self._db.close()
            self._db = None

    @contextmanager
    def optional(self) -> Iterator[None]:
        """Trouble with the records is said once, and stops nothing but the block."""
        try:
            yield
        except UsageRecordsError as error:
            if not self._has_warned:
                warn(str(error))
            self._has_warned = True

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        try:
            with database.diagnosed():
                self._db = self._db or database.connect(self.path, self._patience)
                yield self._db
        except database.DatabaseError as error:
            self.close()
            message = f"cannot use the usage records in {self.path}: {error}"
            if isinstance(error, database.DamagedError):
                message += "; restore the file, or move it away to start anew"
            raise UsageRecordsError(message) from None

    def _version(self, db: sqlite3.Connection) -> int:
        version: int = db.execute("PRAGMA user_version").fetchone()[0]
        if version > VERSION:
            raise UsageRecordsError(f"the usage records in {self.path} were written by a newer guard; upgrade guard")
        return version

    def _read(self, query: str, *values: object) -> list[Any]:
        if not os.path.exists(self.path):
            return []
        with self._opened() as db:
            if not self._version(db):
                return []
            return db.execute(query, values).fetchall()

    @contextmanager
    def _write(self) -> Iterator[sqlite3.Connection]:
        try:
            database.create_private(self.path)
        except database.OutOfReachError as error:
            raise UsageRecordsError(f"cannot write the usage records: {error}") from None
        with self._opened() as db, database.writing(db):
            if not self._version(db):
                for statement in _SCHEMA:
                    db.execute(statement)
            yield db
            for table in ("events", "changes"):
                db.execute(f"DELETE FROM {table} WHERE id <= (SELECT max(id) FROM {table}) - {MAX_EVENTS}")

    def mark_stale(self, rows: Iterable[Row]) -> None:
        with self._write() as db:
            for row in rows:
                _mark(db, row, STALE)

    def suggested(self, skills: Iterable[str], query: str, words: Sequence[str], session: str) -> None:
        with self._write() as db:
            for skill in dict.fromkeys(skills):
                _count(db, SUGGESTED, skill, query, session)
                update = "UPDATE tallies SET last_words = ?, last_time = ? WHERE skill = ?"
                db.execute(update, [_key(words), time.time(), skill])

    def fetched(self, row: Row, context: str, words: Sequence[str]) -> None:
        """`words` are those of `context`, the query that led to the fetch."""
        skill = row.name
        with self._write() as db:
            _count(db, FETCHED, skill, context, "")
            if row.state == INDEXED:
                _mark(db, row, ACTIVE)
            if context:
                _learn(db, skill, _key(words))
            else:
                _learn(db, skill, _recent_search(db, skill))

    def record(self, kind: str, skills: Iterable[str], session: str = "") -> None:
        with self._write() as db:
            for skill in skills:
                _count(db, kind, skill, "", session)

    def reindexed(self, differences: Iterable[Difference]) -> None:
        with self._write() as db:
            for old, new, _ in differences:
                if old and new:
                    _mark(db, old, STALE)  # a search or a fetch may have recorded that already
                elif old:
                    _change(db, old.name, REMOVED)
                if old:
                    db.execute("DELETE FROM marks WHERE skill = ? AND revision = ?", [old.name, old.revision])
                if new:
                    _change(db, new.name, new.state)

    def add_source(self, path: str) -> None:
        with self._write() as db:
            db.execute("INSERT OR IGNORE INTO sources VALUES (?)", [encode(path)])

    def remove_source(self, path: str) -> None:
        with self._write() as db:
            db.execute("DELETE FROM sources WHERE path = ?", [encode(path)])

    def sources(self) -> list[str]:
        return [decode(path) for (path,) in self._read("SELECT path FROM sources ORDER BY path")]

    def active_among(self, rows: Iterable[Row]) -> set[Row]:
        """Those that have been fetched since they were indexed. None are, if the records cannot be read."""
        marked = set()
        with self.optional():
            marked = set(self._read("SELECT skill, revision FROM marks WHERE state = ?", ACTIVE))
        return {row for row in rows if row.state == INDEXED and (row.name, row.revision) in marked}

    def lessons(self, skill: str) -> dict[str, int]:
        """The words of each query after which the skill was fetched, and how often it was."""
        return dict(self._read("SELECT words, fetches FROM lessons WHERE skill = ? ORDER BY words", skill))

    def tallies(self) -> dict[str, Tally]:
        rows = self._read("SELECT skill, suggested, fetched, used FROM tallies")
        return {skill: Tally(*numbers) for skill, *numbers in rows}

    def recent(self, most: int) -> list[Event]:
        """Oldest first."""
        events: list[Event] = []
        for table in ("changes", "events"):
            rows = self._read(f"SELECT time, kind, skill, detail FROM {table} ORDER BY id DESC LIMIT ?", most)
            events += (Event(*row) for row in reversed(rows))
        return sorted(events, key=lambda event: event.time)[-most:]

    def of_session(self, session: str) -> list[Event]:
        """Since the session began. A fetch does not know its session, so those without one count too."""
        ended = "SELECT ifnull(max(id), 0) FROM events WHERE kind = ? AND session = ?"
        began = f"SELECT min(id) FROM events WHERE session = ? AND id > ({ended})"
        query = f"SELECT time, kind, skill, detail FROM events WHERE session IN (?, '') AND id >= ({began})"
        return [Event(*row) for row in self._read(query, session, session, SESSION_END, session)]


def _count(db: sqlite3.Connection, kind: str, skill: str, detail: str, session: str) -> None:
    detail = well_formed(shorten(detail, 200))
    db.execute("INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?)", [time.time(), kind, skill, detail, session])
    if kind != SESSION_END:
        db.execute("INSERT OR IGNORE INTO tallies (skill) VALUES (?)", [skill])
        db.execute(f"UPDATE tallies SET {kind.lower()} = {kind.lower()} + 1 WHERE skill = ?", [skill])


def _change(db: sqlite3.Connection, skill: str, state: str, detail: str = "") -> None:
    db.execute("INSERT INTO changes VALUES (NULL, ?, ?, ?, ?)", [time.time(), state, skill, detail])


def _mark(db: sqlite3.Connection, row: Row, state: str) -> None:
    """Records a revision's change to ACTIVE or STALE the first time that it is seen."""
    if db.execute("INSERT OR IGNORE INTO marks VALUES (?, ?, ?)", [row.name, row.revision, state]).rowcount:
        _change(db, row.name, state, row.revision_id)


def _recent_search(db: sqlite3.Connection, skill: str) -> str:
    [(words, when)] = db.execute("SELECT last_words, last_time FROM tallies WHERE skill = ?", [skill])
    if time.time() - when < _RECENT:
        return str(words)
    return ""


def _learn(db: sqlite3.Connection, skill: str, words: str) -> None:
    if not words:
        return
    db.execute(
        "INSERT INTO lessons VALUES (?, ?, 1, ?)"
        " ON CONFLICT (skill, words) DO UPDATE SET fetches = fetches + 1, time = excluded.time",
        [skill, words, time.time()],
    )
    newest = f"SELECT words FROM lessons WHERE skill = :skill ORDER BY time DESC LIMIT {MAX_LESSONS}"
    db.execute(f"DELETE FROM lessons WHERE skill = :skill AND words NOT IN ({newest})", {"skill": skill})


def _key(words: Sequence[str]) -> str:
    return " ".join(sorted(words))
