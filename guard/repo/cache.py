"""What guard has worked out from a blob, kept in git's directory under the blob's id.

Only pure functions of a blob's bytes belong here. Paths, the config and --strict are applied afterwards, so they can
never make an entry stale. A cache that cannot be read or written is simply a cache that misses.
"""

import json
import os
import sqlite3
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


@cache
def _table() -> str:
    return f"blobs_{code_stamp()}"


class Cache:
    """Each row has a value and a short label, both in JSON. The label can be read without decoding the value."""

    def __init__(self, repo: Repo | None, kind: str, writable: bool = True) -> None:
        self._path = ""
        if repo:
            self._path = repo.cache_file(kind)
        self._writable = writable

    def values(self, oids: Iterable[str]) -> dict[str, Any]:
        return self._by_oid("value", oids)

    def labels(self, oids: Iterable[str]) -> dict[str, Any]:
        return self._by_oid("label", oids)

    def candidates(self, oids: list[str], texts: Sequence[str]) -> list[str]:
        """The blobs whose label may have one of the texts as an item, and those that have no row."""
        has_none = "".join(" AND NOT instr(label, ?)" for _ in texts)
        ruled_out = f"SELECT 1 FROM {_table()} WHERE oid = wanted.value{has_none}"
        query = f"SELECT json_group_array(wanted.value) FROM json_each(?) AS wanted WHERE NOT EXISTS ({ruled_out})"
        found: list[str] = self._select(query, [oids, *texts], otherwise=oids)
        return found

    def _by_oid(self, column: str, oids: Iterable[str]) -> dict[str, Any]:
        pairs = f"group_concat(json_quote(oid) || ':' || kept.{column})"
        rows = f"json_each(?) AS wanted CROSS JOIN {_table()} AS kept ON oid = wanted.value"  # twice as quick as IN
        query = f"SELECT '{{' || ifnull({pairs}, '') || '}}' FROM {rows}"
        found: dict[str, Any] = self._select(query, [list(oids)], otherwise={})
        return found

    def _select(self, query: str, values: list[object], otherwise: object) -> Any:
        """The query takes JSON and gives one JSON text, which is far quicker than a row at a time."""
        if not os.path.exists(self._path):
            return otherwise
        with suppress(database.DatabaseError), database.opened(self._path, _PATIENCE, self._writable) as db:
            if _table() in _tables(db):
                [(text,)] = db.execute(query, list(map(json.dumps, values)))
                return _decoded(text)
        return otherwise

    def store(self, rows: list[tuple[str, Any, Any]]) -> None:
        """Each row is a blob's id, its label and its value."""
        if not self._path or not self._writable or not rows:
            return
        # Before the lock is taken, for which other shares of the work are about to wait.
        encoded = [(oid, json.dumps(label), json.dumps(value)) for oid, label, value in rows]
        with suppress(database.DatabaseError):
            database.create_private(self._path)
            with database.opened(self._path, _PATIENCE, discard_if_damaged=True) as db:
                db.execute("PRAGMA synchronous = OFF")
                db.execute("PRAGMA page_size = 16384")  # for a new file, which is then read in fewer calls
                with database.writing(db):
                    _insert(db, encoded)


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
    db.execute(f"CREATE TABLE IF NOT EXISTS {table} (oid TEXT PRIMARY KEY, label TEXT, value TEXT)")
    for old in _tables(db)[:-_MAX_TABLES]:
        if old != table:
            db.execute(f'DROP TABLE "{old}"')
    db.executemany(f"INSERT OR IGNORE INTO {table} VALUES (?, ?, ?)", rows)
    db.execute(f"DELETE FROM {table} WHERE rowid < (SELECT max(rowid) FROM {table}) - {_MAX_ROWS}")
