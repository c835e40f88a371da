"""Usage records and registered folders: what cannot be rebuilt, and so is never discarded."""

import os
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from guard.core import database
from guard.core.errors import GuardError
from guard.core.text import decode, encode, shorten, well_formed
from guard.library.states import ACTIVE, STALE

SUGGESTED = "SUGGESTED"
FETCHED = "FETCHED"
USED = "USED"
SESSION_END = "SESSION_END"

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


class Revision(NamedTuple):
    skill: str
    digest: str


class Lesson(NamedTuple):
    """The words of a query after which a skill was fetched, and how often."""

    words: list[str]
    fetches: int


class Transition(NamedTuple):
    skill: str
    revision: str  # the one that is left behind
    state: str


class Usage:
    """Records go by a skill's id, so they follow it through moves, copies and worktrees."""

    def __init__(self, path: str, patience: float = database.PATIENCE) -> None:
        self.path = path
        self._patience = patience
        self._db: sqlite3.Connection | None = None

    def close(self) -> None:
        if self._db:
            self._db.close()
            self._db = None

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

    def _count(self, db: sqlite3.Connection, kind: str, skill: str, detail: str, session: str) -> None:
        detail = well_formed(shorten(detail, 200))
        db.execute("INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?)", [time.time(), kind, skill, detail, session])
        if kind != SESSION_END:
            db.execute("INSERT OR IGNORE INTO tallies (skill) VALUES (?)", [skill])
            db.execute(f"UPDATE tallies SET {kind.lower()} = {kind.lower()} + 1 WHERE skill = ?", [skill])

    def _change(self, db: sqlite3.Connection, skill: str, state: str, detail: str = "") -> None:
        db.execute("INSERT INTO changes VALUES (NULL, ?, ?, ?, ?)", [time.time(), state, skill, detail])

    def _mark(self, db: sqlite3.Connection, skill: str, revision: str, state: str) -> None:
        """Records a revision's change to ACTIVE or STALE the first time that it is seen."""
        if db.execute("INSERT OR IGNORE INTO marks VALUES (?, ?, ?)", [skill, revision, state]).rowcount:
            self._change(db, skill, state, revision[:16])

    def mark_stale(self, revisions: Iterable[Revision]) -> None:
        with self._write() as db:
            for skill, digest in revisions:
                self._mark(db, skill, digest, STALE)

    def suggested(self, skills: Iterable[str], query: str, words: Sequence[str], session: str) -> None:
        with self._write() as db:
            for skill in dict.fromkeys(skills):
                self._count(db, SUGGESTED, skill, query, session)
                update = "UPDATE tallies SET last_words = ?, last_time = ? WHERE skill = ?"
                db.execute(update, [_key(words), time.time(), skill])

    def fetched(self, revision: Revision, becomes_active: bool, context: str, words: Sequence[str]) -> None:
        """`words` are those of `context`, the query that led to the fetch."""
        skill = revision.skill
        with self._write() as db:
            self._count(db, FETCHED, skill, context, "")
            if becomes_active:
                self._mark(db, skill, revision.digest, ACTIVE)
            if context:
                _learn(db, skill, _key(words))
            else:
                _learn(db, skill, _recent_search(db, skill))

    def record(self, kind: str, skills: Iterable[str], session: str = "") -> None:
        with self._write() as db:
            for skill in skills:
                self._count(db, kind, skill, "", session)

    def transitions(self, transitions: Iterable[Transition]) -> None:
        with self._write() as db:
            for skill, revision, state in transitions:
                if state == STALE:  # a search or a fetch may have recorded that already
                    self._mark(db, skill, revision, state)
                else:
                    self._change(db, skill, state)
                if revision:
                    db.execute("DELETE FROM marks WHERE skill = ? AND revision = ?", [skill, revision])

    def add_source(self, path: str) -> None:
        with self._write() as db:
            db.execute("INSERT OR IGNORE INTO sources VALUES (?)", [encode(path)])

    def remove_source(self, path: str) -> None:
        with self._write() as db:
            db.execute("DELETE FROM sources WHERE path = ?", [encode(path)])

    def sources(self) -> list[str]:
        return [decode(path) for (path,) in self._read("SELECT path FROM sources ORDER BY path")]

    def active(self) -> set[Revision]:
        return {Revision(*row) for row in self._read("SELECT skill, revision FROM marks WHERE state = ?", ACTIVE)}

    def lessons(self, skill: str) -> list[Lesson]:
        rows = self._read("SELECT words, fetches FROM lessons WHERE skill = ? ORDER BY words", skill)
        return [Lesson(words.split(), fetches) for words, fetches in rows]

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
