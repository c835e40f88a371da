"""The index's tables. It can always be rebuilt, so another version is discarded and never migrated.

A hook runner's guard and the user's own share the file, so a new version would have them rebuild it in turns.
"""

import sqlite3
from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import Any

from guard.core import database
from guard.core.text import decode, encode
from guard.library.rows import Row, Searchable, Seen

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
    # FTS5 gathers words in a hash table, and writes each full one as a segment. A larger table is slow to search, and
    # merging segments costs a build more than it saves a query.
    "INSERT INTO body (body, rank) VALUES ('hashsize', 2500000), ('automerge', 16), ('crisismerge', 64)",
    f"PRAGMA application_id = {_APPLICATION}",
    f"PRAGMA user_version = {_VERSION}",
)
# bm25 gives no weight to a word that half of the rows hold, which in a library of three skills is nearly every word.
# A few rows of ordinary length, made of a character that no query has, keep small libraries ranked sensibly.
FILLER_ROWS = 20
_FILLER = "\ue000 ".encode()
_TEXT = "CAST(? AS TEXT)"  # takes UTF-8 bytes, which saves encoding each text a second time

COLUMNS = ", ".join(f"skills.{column}" for column in Row._fields)
_INSERT = f"INSERT INTO skills VALUES (NULL{', ?' * len(Row._fields)})"


def to_row(values: Iterable[Any]) -> Row:
    path, source, *rest = values
    return Row(decode(path), decode(source), *rest)


class Store:
    def __init__(self, db: sqlite3.Connection, is_named: bool = False, is_in_memory: bool = False) -> None:
        """`is_named` says that the user named the file, which may then be anything."""
        self.db = db
        self.is_in_memory = is_in_memory
        self._is_named = is_named

    @classmethod
    def in_memory(cls) -> "Store":
        return cls(database.connect(database.MEMORY, patience=0), is_in_memory=True)

    def is_built(self) -> bool:
        """The tables are made in the transaction that fills them, so an index that exists is whole."""
        columns = "application_id, user_version, (SELECT count(*) FROM sqlite_master)"
        query = f"SELECT {columns} FROM pragma_application_id, pragma_user_version"
        [(application, version, tables)] = self.db.execute(query)
        if not tables:
            return False
        if application != _APPLICATION and self._is_named:
            raise ForeignError("it is another program's database")
        if application != _APPLICATION or version != _VERSION:
            raise database.DamagedError("it was not built by this version of guard")
        return True

    def writing(self) -> AbstractContextManager[None]:
        self.db.execute("PRAGMA synchronous = OFF")  # after a power cut it is rebuilt
        self.db.execute("PRAGMA page_size = 16384")  # for a new file; most skills then fit in one page
        return database.writing(self.db)

    def create(self) -> None:
        for statement in _SCHEMA:
            self.db.execute(statement)
        for number in range(-FILLER_ROWS, 0):  # rising, or FTS5 starts a segment for each and later merges them all
            self._add_text(number, Searchable(_FILLER * 2, _FILLER * 30, b"", _FILLER * 500))

    def count(self) -> int:
        [(number,)] = self.db.execute("SELECT count(*) FROM skills")
        return int(number)

    def _where(self, condition: str, *values: object) -> list[Row]:
        query = f"SELECT {COLUMNS} FROM skills WHERE {condition} ORDER BY path"
        return [to_row(row) for row in self.db.execute(query, values)]

    def rows(self) -> list[Row]:
        return self._where("1")

    def broken(self) -> list[Row]:
        return self._where("state = 'REGISTERED'")

    def named(self, name: str) -> list[Row]:
        return self._where("name = ?", name)

    def row(self, path: str) -> Row | None:
        return next(iter(self._where("path = ?", encode(path))), None)

    def names(self) -> list[str]:
        return [name for (name,) in self.db.execute("SELECT name FROM skills")]

    def is_ambiguous(self, name: str) -> bool:
        [(kinds,)] = self.db.execute("SELECT count(DISTINCT revision || files) FROM skills WHERE name = ?", [name])
        return bool(kinds > 1)

    def seen(self, source: str) -> dict[str, Seen]:
        found = self.db.execute("SELECT path, stat, files FROM skills WHERE source = ?", [encode(source)])
        return {decode(path): Seen(stat, files) for path, stat, files in found}

    def seen_at(self, source: str, paths: Iterable[str]) -> dict[str, Seen]:
        rows = filter(None, map(self.row, paths))
        return {row.path: Seen(row.stat, row.files) for row in rows if row.source == source}

    def sources(self) -> list[str]:
        return [decode(source) for (source,) in self.db.execute("SELECT source FROM stamps")]

    def stamp(self, source: str) -> str | None:
        for (stamp,) in self.db.execute("SELECT stamp FROM stamps WHERE source = ?", [encode(source)]):
            return str(stamp)
        return None

    def set_stamp(self, source: str, stamp: str) -> None:
        self.db.execute("INSERT OR REPLACE INTO stamps VALUES (?, ?)", [encode(source), stamp])

    def remove_source(self, source: str) -> None:
        self.db.execute("DELETE FROM stamps WHERE source = ?", [encode(source)])

    def refresh(self, row: Row) -> None:
        """For a skill whose SKILL.md has the bytes that were indexed."""
        query = "UPDATE skills SET source = ?, stat = ?, files = ? WHERE path = ?"
        self.db.execute(query, [encode(row.source), row.stat, row.files, encode(row.path)])

    def add(self, row: Row, text: Searchable | None) -> None:
        path, source, *rest = row
        number = self.db.execute(_INSERT, [encode(path), encode(source), *rest]).lastrowid
        if text and number:
            self._add_text(number, text)

    def add_summary(self, number: int, text: Searchable) -> None:
        query = f"INSERT INTO head (rowid, name, summary) VALUES (?, {_TEXT}, {_TEXT})"
        self.db.execute(query, [number, text.name, text.summary])

    def _add_text(self, number: int, text: Searchable) -> None:
        self.add_summary(number, text)
        query = f"INSERT INTO body (rowid, summary, lead, text) VALUES (?, {_TEXT}, {_TEXT}, {_TEXT})"
        self.db.execute(query, [number, text.name + b" " + text.summary, text.lead, text.text])

    def remove(self, path: str) -> None:
        for (number,) in self.db.execute("SELECT id FROM skills WHERE path = ?", [encode(path)]).fetchall():
            for table in ("head", "body", "skills"):
                self.db.execute(f"DELETE FROM {table} WHERE rowid = ?", [number])


class ForeignError(Exception):
    """The file that the user named is some other program's database."""
