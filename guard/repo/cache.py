"""What guard has worked out from a blob, kept in git's directory under the blob's id.

Only pure functions of a blob's bytes belong here, and whatever else a question holds, such as a policy, goes into its
key. Paths, levels and --strict are applied afterwards, so they can never make an entry stale. A cache that cannot be
read or written is simply a cache that misses.
"""

import json
import os
import sqlite3
import zlib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

from guard.core import database
from guard.core.stamp import code_stamp
from guard.repo.git import Repo

_MAX_ROWS = 200_000
_MAX_TABLES = 3  # the hook runner's guard and the user's own take turns
_PATIENCE = 1  # seconds

# Each takes one JSON text and gives one, which is far quicker than a row at a time.
_VALUES = """
    SELECT '{' || ifnull(group_concat(json_quote(oid) || ':' || kept.value), '') || '}'
    FROM json_each(?) AS wanted CROSS JOIN TABLE AS kept ON oid = wanted.value"""
_NOT_RULED_OUT = """
    SELECT json_group_array(wanted.value) FROM json_each(?) AS wanted
    WHERE NOT EXISTS (SELECT 1 FROM TABLE AS kept WHERE oid = wanted.value CONDITION)"""


@cache
def _table() -> str:
    return f"blobs_{code_stamp()}"


class Cache:
    """Each row has a JSON value, and marks by which it can be ruled out without a look at the value."""

    def __init__(self, repo: Repo | None, kind: str, writable: bool = True) -> None:
        self._path = ""
        if repo:
            self._path = repo.cache_file(kind)
        self._writable = writable

    def values(self, oids: Iterable[str]) -> dict[str, Any]:
        found: dict[str, Any] = self._select(_VALUES, list(oids), otherwise={})
        return found

    def candidates(self, oids: list[str], texts: Sequence[str]) -> list[str]:
        """The blobs whose row may be marked with one of the texts, and those that have no row."""
        return self._not_ruled_out(oids, "marks", list(map(_mark, texts)))

    def mentioning(self, oids: list[str], texts: Iterable[str]) -> list[str]:
        """The blobs whose value may hold one of the texts, and those that have no row."""
        return self._not_ruled_out(oids, "value", [json.dumps(text)[1:-1] for text in texts])

    def _not_ruled_out(self, oids: list[str], column: str, sought: list[str]) -> list[str]:
        has_none = f" AND NOT instr(kept.{column}, ?)" * len(sought)
        found: list[str] = self._select(_NOT_RULED_OUT.replace("CONDITION", has_none), oids, *sought, otherwise=oids)
        return found

    def _select(self, query: str, oids: list[str], *values: str, otherwise: object) -> Any:
        if not os.path.exists(self._path):
            return otherwise
        with suppress(database.DatabaseError), database.opened(self._path, _PATIENCE, self._writable) as db:
            if _table() in _tables(db):
                [(text,)] = db.execute(query.replace("TABLE", _table()), [json.dumps(oids), *values])
                return _decoded(text)
        return otherwise

    def store(self, rows: Sequence[tuple[str, Sequence[str], Any]]) -> None:
        """Each row is a blob's id, the texts that mark it, and its value."""
        if not self._path or not self._writable or not rows:
            return
        # Before the lock is taken, for which other shares of the work are about to wait.
        encoded = [(oid, " ".join(map(_mark, texts)), json.dumps(value)) for oid, texts, value in rows]
        with suppress(database.DatabaseError):
            database.create_private(self._path)
            with database.opened(self._path, _PATIENCE, discard_if_damaged=True) as db:
                db.execute("PRAGMA synchronous = OFF")
                db.execute("PRAGMA page_size = 16384")  # for a new file, which is then read in fewer calls
                with database.writing(db):
                    _insert(db, encoded)


def _mark(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='replace')):08x}"


def _decoded(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        raise database.DamagedError("a row is not JSON") from None


def _tables(db: sqlite3.Connection) -> list[str]:
    """Oldest first."""
    return [name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY rowid")]


def _insert(db: sqlite3.Connection, rows: list[tuple[str, str, str]]) -> None:
    table = _table()
    db.execute(f"CREATE TABLE IF NOT EXISTS {table} (oid TEXT, marks TEXT, value TEXT)")
    db.execute(f"CREATE UNIQUE INDEX IF NOT EXISTS {table}_marks ON {table} (oid, marks)")
    for old in _tables(db)[:-_MAX_TABLES]:
        if old != table:
            db.execute(f'DROP TABLE "{old}"')
    db.executemany(f"INSERT OR IGNORE INTO {table} VALUES (?, ?, ?)", rows)
    db.execute(f"DELETE FROM {table} WHERE rowid < (SELECT max(rowid) FROM {table}) - {_MAX_ROWS}")
