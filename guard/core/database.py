"""SQLite, as the index, the usage records and the cache use it.

The rollback journal is kept in place of WAL, because a WAL database cannot be read in a read-only folder.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress

MEMORY = ":memory:"
ERRORS = (sqlite3.Error, UnicodeDecodeError)  # the second where SQLite quotes damaged text in its message
PATIENCE = 120  # seconds; longer than any other process needs to build an index
_OUTSIDE_CAUSES = ("unable to open", "readonly", "is full", "I/O error", "locked", "permission")


def connect(path: str, patience: float) -> sqlite3.Connection:
    return sqlite3.connect(path, timeout=patience, isolation_level=None, check_same_thread=False)


def create_private(path: str) -> None:
    """SQLite gives the journal the mode of the file."""
    if not os.path.exists(path):
        os.makedirs(os.path.dirname(path), exist_ok=True)
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))


@contextmanager
def writing(db: sqlite3.Connection) -> Iterator[None]:
    """Takes the write lock first, since SQLite will not wait for it in a transaction that has already read."""
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield


def is_damage(error: Exception) -> bool:
    """As opposed to a file that is merely out of reach."""
    return isinstance(error, ERRORS) and not any(cause in str(error) for cause in _OUTSIDE_CAUSES)


def discard(path: str) -> bool:
    """Removes a damaged database that can be rebuilt. Returns whether it is gone."""
    try:
        for name in (path + "-journal", path):
            with suppress(FileNotFoundError):
                os.unlink(name)
    except OSError:
        return False
    return True
