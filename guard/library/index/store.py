"""The index's tables. It can always be rebuilt, so another version is discarded and never migrated."""

import sqlite3
from collections.abc import Iterable
from typing import Any, NamedTuple

from guard.core import database
from guard.core.text import decode, encode

_APPLICATION = 0x67756172  # "guar"
_VERSION = 1  # also stands for what `terms` makes of a text
# Marks belong to a word, as the vowel signs of Indic scripts do. The selectors that follow an emoji do not.
_WORDS = "unicode61 remove_diacritics 2 categories 'L* N* Co Mc Mn' separators '\ufe0e\ufe0f'"
_SCHEMA = (
    """CREATE TABLE skills (
        id INTEGER PRIMARY KEY, path BLOB UNIQUE, source BLOB, stat TEXT, revision TEXT, files TEXT, name TEXT,
        state TEXT, problem TEXT, declared_name TEXT, description_digest TEXT, tools TEXT, description TEXT)""",
    "CREATE INDEX skills_by_name ON skills (name)",
    "CREATE INDEX skills_on_disk ON skills (source, path, stat, files)",
    "CREATE INDEX skills_broken ON skills (path) WHERE state = 'REGISTERED'",
    "CREATE TABLE stamps (source BLOB PRIMARY KEY, stamp TEXT)",
    f'CREATE VIRTUAL TABLE head USING fts5(name, summary, tokenize = "porter {_WORDS}")',
    f'CREATE VIRTUAL TABLE body USING fts5(summary, lead, text, tokenize = "{_WORDS}")',
    "CREATE VIRTUAL TABLE vocabulary USING fts5vocab(body, row)",
    "INSERT INTO body (body, rank) VALUES ('hashsize', 16000000)",
    f"PRAGMA application_id = {_APPLICATION}",
    f"PRAGMA user_version = {_VERSION}",
)
# bm25 gives no weight to a word that half of the rows hold, which in a library of three skills is nearly every word.
# A few rows of ordinary length, made of a character that no query has, keep small libraries ranked sensibly.
_FILLER_ROWS, _FILLER = 20, "\ue000 "


class Row(NamedTuple):
    path: str  # of the skill's folder
    source: str  # the repository or registered folder that it lies in
    stat: str
    revision: str
    files: str
    name: str
    state: str  # as far as the file tells; ACTIVE and STALE are worked out when asked
    problem: str
    declared_name: str
    description_digest: str
    tools: str
    description: str

    @property
    def identity(self) -> tuple[str, str, str]:
        """The same for identical copies."""
        return self.name, self.revision, self.files


class Seen(NamedTuple):
    """Enough of a row to tell that nothing changed."""

    stat: str
    files: str


class Searchable(NamedTuple):
    name: str
    summary: str
    lead: str  # the start of the body, where a skill says what it is for
    text: str


COLUMNS = ", ".join(f"skills.{column}" for column in Row._fields)


def to_row(values: Iterable[Any]) -> Row:
    path, source, *rest = values
    return Row(decode(path), decode(source), *rest)


class Store:
    def __init__(self, path: str, patience: float = database.PATIENCE) -> None:
        self.db = database.connect(path, patience)
        self.is_memory = path == database.MEMORY

    def close(self) -> None:
        self.db.close()

    def is_built(self) -> bool:
        """The tables are made in the transaction that fills them, so an index that exists is whole."""
        query = "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)"
        application, version, tables = self.db.execute(
            query + " FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if tables and application != _APPLICATION:
            raise ForeignError("it is another program's database")
        if tables and version != _VERSION:
            raise sqlite3.DatabaseError("it was built by another version of guard")
        return bool(tables)

    def create(self) -> None:
        for statement in _SCHEMA:
            self.db.execute(statement)
        for number in range(_FILLER_ROWS):
            self._add_text(-1 - number, Searchable(_FILLER * 2, _FILLER * 30, "", _FILLER * 500))

    def rows(self, condition: str = "1", *values: object) -> list[Row]:
        query = f"SELECT {COLUMNS} FROM skills WHERE {condition} ORDER BY path"
        return list(map(to_row, self.db.execute(query, values)))

    def row(self, path: str) -> Row | None:
        return next(iter(self.rows("path = ?", encode(path))), None)

    def is_ambiguous(self, name: str) -> bool:
        query = "SELECT count(DISTINCT revision || files) > 1 FROM skills WHERE name = ?"
        return bool(self.db.execute(query, [name]).fetchone()[0])

    def seen(self, source: str, paths: Iterable[str] | None = None) -> dict[str, Seen]:
        query = "SELECT path, stat, files FROM skills WHERE source = ?"
        found: Iterable[Any] = (
            self.db.execute(query, [encode(source)])
            if paths is None
            else (
                row
                for path in paths
                for row in self.db.execute(query + " AND path = ?", [encode(source), encode(path)])
            )
        )
        return {decode(path): Seen(stat, files) for path, stat, files in found}

    def sources(self) -> list[str]:
        return [decode(source) for (source,) in self.db.execute("SELECT source FROM stamps")]

    def stamp(self, source: str) -> str | None:
        found = self.db.execute("SELECT stamp FROM stamps WHERE source = ?", [encode(source)]).fetchone()
        return found[0] if found else None

    def set_stamp(self, source: str, stamp: str | None) -> None:
        self.db.execute("DELETE FROM stamps WHERE source = ?", [encode(source)])
        if stamp is not None:
            self.db.execute("INSERT INTO stamps VALUES (?, ?)", [encode(source), stamp])

    def refresh(self, row: Row) -> None:
        """For a skill whose SKILL.md has the bytes that were indexed."""
        query = "UPDATE skills SET source = ?, stat = ?, files = ? WHERE path = ?"
        self.db.execute(query, [encode(row.source), row.stat, row.files, encode(row.path)])

    def add(self, row: Row, text: Searchable | None) -> None:
        query = f"INSERT INTO skills VALUES (NULL{', ?' * len(row)})"
        number = self.db.execute(query, [encode(row.path), encode(row.source), *row[2:]]).lastrowid
        if text and number:
            self._add_text(number, text)

    def _add_text(self, number: int, text: Searchable) -> None:
        self.db.execute("INSERT INTO head (rowid, name, summary) VALUES (?, ?, ?)", [number, text.name, text.summary])
        query = "INSERT INTO body (rowid, summary, lead, text) VALUES (?, ?, ?, ?)"
        self.db.execute(query, [number, f"{text.name} {text.summary}", text.lead, text.text])

    def remove(self, path: str) -> None:
        for (number,) in self.db.execute("SELECT id FROM skills WHERE path = ?", [encode(path)]).fetchall():
            for table in ("head", "body", "skills"):
                self.db.execute(f"DELETE FROM {table} WHERE rowid = ?", [number])


class ForeignError(Exception):
    """The file is some other program's database."""
