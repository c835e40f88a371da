"""SQLite, as the index, the usage records and the cache use it, and what is done when it fails.

The rollback journal is kept in place of WAL, because a WAL database cannot be read in a read-only folder.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from guard.core.errors import GuardError, reason

MEMORY = ":memory:"
_ERRORS = (sqlite3.Error, UnicodeDecodeError)  # the second where SQLite quotes damaged text in its message
PATIENCE = 120  # seconds; longer than any other process needs to build an index
_OUTSIDE_CAUSES = ("unable to open", "readonly", "is full", "I/O error", "locked", "permission")
_NEEDS = "guard needs SQLite 3.27 or newer with FTS5 and JSON, so install it under another Python"
_FEATURES = {"FTS5": "CREATE VIRTUAL TABLE probe USING fts5(text)", "JSON": "SELECT * FROM json_each('[]')"}


class DatabaseError(GuardError):
    """A database cannot be used."""


class OutOfReachError(DatabaseError):
    """The file may be sound, but it is locked, or cannot be read or written here."""


class DamagedError(DatabaseError):
    """The file does not hold what it should."""


class UnsupportedError(DatabaseError):
    """This Python's SQLite cannot do what guard needs."""


def connect(path: str, patience: float) -> sqlite3.Connection:
    return sqlite3.connect(path, timeout=patience, isolation_level=None, check_same_thread=False)


def create_private(path: str) -> None:
    """SQLite gives the journal the mode of the file."""
    if os.path.exists(path):
        return
    try:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
    except OSError as error:
        raise OutOfReachError(reason(error)) from None


@contextmanager
def writing(db: sqlite3.Connection) -> Iterator[None]:
    """Takes the write lock first, since SQLite will not wait for it in a transaction that has already read."""
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield


@contextmanager
def diagnosed() -> Iterator[None]:
    """Turns each of SQLite's errors into the DatabaseError that says what kind of trouble it is."""
    try:
        yield
    except _ERRORS as error:
        if any(cause in str(error) for cause in _OUTSIDE_CAUSES):
            raise OutOfReachError(reason(error)) from None
        lack = _lack()
        if lack:
            raise UnsupportedError(f"this Python's SQLite {sqlite3.sqlite_version} {lack}; {_NEEDS}") from None
        raise DamagedError(reason(error)) from None


@contextmanager
def opened(path: str, patience: float, discard_if_damaged: bool = False) -> Iterator[sqlite3.Connection]:
    """A connection whose errors are diagnosed. Only a database that can be rebuilt may be discarded."""
    try:
        with diagnosed(), closing(connect(path, patience)) as db:
            yield db
    except DamagedError as error:
        if discard_if_damaged and not discard(path):
            raise OutOfReachError(str(error)) from None
        raise


def _lack() -> str | None:
    """Asked only after an error, so that a run on a sound SQLite pays nothing for it."""
    if sqlite3.sqlite_version_info < (3, 27):
        return "is too old"
    with closing(connect(MEMORY, 0)) as db:
        for feature, statement in _FEATURES.items():
            try:
                db.execute(statement)
            except sqlite3.Error:
                return f"was built without {feature}"
    return None


def discard(path: str) -> bool:
    """Returns whether the database is gone."""
    try:
        for name in (path + "-journal", path):
            with suppress(FileNotFoundError):
                os.unlink(name)
    except OSError:
        return False
    return True
