"""An index in the temporary folder, for where git's directory is read-only, as it is in Codex's sandbox."""

import hashlib
import os
import stat
import sys
from contextlib import suppress

from guard.core import database
from guard.core.console import warn
from guard.core.errors import reason
from guard.core.text import encode
from guard.library.index import is_present


def current(index: str) -> str | None:
    """The stand-in, unless the real index has been written since."""
    path = _path(index)
    if _is_private(os.path.dirname(path)) and _written(path) > _written(index):
        return path
    return None


def prepare(index: str, patience: float) -> str:
    """The stand-in's path. It starts as a copy of the real index, and again whenever that has overtaken it."""
    path = _path(index)
    folder = os.path.dirname(path)
    try:
        os.makedirs(folder, 0o700, exist_ok=True)
    except OSError as error:
        raise _no_place(reason(error)) from None
    if not _is_private(folder):
        raise _no_place(f"{folder} is not a folder of yours alone")
    if not current(index):
        if not database.discard(path):
            raise _no_place(f"{folder} is read-only too")
        database.create_private(path)
        _copy(index, path, patience)
    warn(f"the index is read-only here, so {path} stands in for it")
    return path


def _copy(index: str, path: str, patience: float) -> None:
    """What cannot be copied is built anew."""
    if is_present(index):
        with suppress(database.DatabaseError), database.opened(index, patience) as db:
            db.execute("VACUUM INTO CAST(? AS TEXT)", [encode(path)])


def _no_place(cause: str) -> database.OutOfReachError:
    return database.OutOfReachError(f"cannot write the index, nor a stand-in for it: {cause}")


def _path(index: str) -> str:
    """Not by `tempfile`, which falls back on the current folder, that is on the repository."""
    name = hashlib.sha256(encode(index)).hexdigest()[:32] + ".db"
    if sys.platform == "win32":
        return os.path.join(os.environ.get("TEMP", ""), "guard", name)
    return os.path.join(os.environ.get("TMPDIR") or "/tmp", f"guard-{os.getuid()}", name)


def _is_private(folder: str) -> bool:
    """Others share the temporary folder, and could lay an index or a link there beforehand."""
    if sys.platform == "win32":  # each user has one of their own
        return True
    try:
        found = os.lstat(folder)
    except OSError:
        return False
    return stat.S_ISDIR(found.st_mode) and found.st_uid == os.getuid() and not found.st_mode & 0o077


def _written(path: str) -> int:
    try:
        return os.stat(path).st_mtime_ns
    except OSError:
        return 0
