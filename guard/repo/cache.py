"""What guard has worked out from a blob, kept in git's directory under the blob's id.

Only pure functions of a blob's bytes belong here. Paths, the config and --strict are applied afterwards, so they can
never make an entry stale. A cache that cannot be read or written is simply a cache that misses.
"""

import json
import os
import sqlite3
import zlib
from collections.abc import Iterable
from contextlib import closing, suppress
from functools import cache
from typing import Any

import guard
from guard.repo.git import Repo

_MAX_ROWS = 200_000
_MAX_TABLES = 3  # the hook runner's guard and the user's own take turns


@cache
def _table() -> str:
    """Named after the installed code, since two commits of guard may share a version number."""
    package = os.path.dirname(guard.__file__)
    folders = (package, os.path.join(package, "skills"), os.path.join(package, "config"))
    files = sorted((file.path, file.stat()) for folder in folders for file in os.scandir(folder) if file.is_file())
    stamp = repr([guard.__version__, *((path, stat.st_size, stat.st_mtime_ns) for path, stat in files)])
    return f"blobs_{zlib.crc32(stamp.encode()):x}"


class Cache:
    """Each row has a JSON value and a short label, which can be read without decoding the value."""

    def __init__(self, repo: Repo | None, kind: str, writable: bool = True) -> None:
        self._path = repo and os.path.join(repo.common_dir, "guard", f"{kind}-cache.db")
        self._writable = writable

    def values(self, oids: Iterable[str]) -> dict[str, Any]:
        return self._select("value", oids)

    def labels(self, oids: Iterable[str]) -> dict[str, str]:
        return self._select("json_quote(label)", oids)

    def _select(self, column: str, oids: Iterable[str]) -> dict[str, Any]:
        """As one JSON text, which is far quicker than a row at a time."""
        if not self._path or not os.path.exists(self._path):
            return {}
        pairs = f"group_concat(json_quote(oid) || ':' || {column})"
        query = f"SELECT {pairs} FROM {_table()} WHERE oid IN (SELECT value FROM json_each(?))"
        try:
            with closing(sqlite3.connect(self._path, timeout=1)) as db:
                [(text,)] = db.execute(query, [json.dumps(list(oids))])
            return dict(json.loads(f"{{{text or ''}}}"))
        except sqlite3.OperationalError:  # not built yet, or busy
            return {}
        except (sqlite3.Error, ValueError):
            self._discard()
            return {}

    def store(self, rows: list[tuple[str, str, Any]]) -> None:
        if not self._path or not self._writable or not rows:
            return
        table = _table()
        try:
            os.makedirs(os.path.dirname(self._path), exist_ok=True)
            with closing(sqlite3.connect(self._path, timeout=1, isolation_level=None)) as db, db:
                db.execute("PRAGMA synchronous = OFF")
                db.execute("BEGIN IMMEDIATE")
                db.execute(f"CREATE TABLE IF NOT EXISTS {table} (oid TEXT PRIMARY KEY, label TEXT, value TEXT)")
                tables = db.execute("SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY rowid").fetchall()
                for (old,) in tables[:-_MAX_TABLES]:
                    db.execute(f'DROP TABLE "{old}"')
                encoded = ((oid, label, json.dumps(value)) for oid, label, value in rows)
                db.executemany(f"INSERT OR IGNORE INTO {table} VALUES (?, ?, ?)", encoded)
                db.execute(f"DELETE FROM {table} WHERE rowid < (SELECT max(rowid) FROM {table}) - {_MAX_ROWS}")
        except (OSError, sqlite3.OperationalError):  # full, read-only or busy
            pass
        except (sqlite3.Error, ValueError):
            self._discard()

    def _discard(self) -> None:
        if self._path and self._writable:
            with suppress(OSError):
                os.unlink(self._path)
