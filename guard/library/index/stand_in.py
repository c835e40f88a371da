"""An index in the temporary folder, for where git's directory is read-only, as it is in Codex's sandbox."""

import hashlib
import os
import sys
from contextlib import suppress

from guard.core.database import OutOfReachError, discard
from guard.core.errors import reason
from guard.core.text import encode


def is_read_only(index: str) -> bool:
    """Permission bits do not show what a sandbox forbids, so the file is opened to find out."""
    folder = os.path.dirname(index)
    if not os.path.isdir(folder):
        folder = os.path.dirname(folder)
    try:
        os.close(os.open(index, os.O_RDWR))
    except FileNotFoundError:
        pass
    except OSError:
        return True
    return not os.access(folder, os.W_OK)


def current(index: str) -> str | None:
    """The stand-in, unless the real index has been written since."""
    path = _path(index)
    if _is_private(os.path.dirname(path)) and _written(path) > _written(index):
        return path
    return None


def prepare(index: str) -> str:
    """The stand-in's path. One that the real index has overtaken is removed, to be built anew."""
    path = _path(index)
    folder = os.path.dirname(path)
    try:
        os.makedirs(folder, 0o700, exist_ok=True)
    except OSError as error:
        raise _no_place(reason(error)) from None
    if not _is_private(folder):
        raise _no_place(f"{folder} is not a folder of yours alone")
    if is_read_only(path):
        raise _no_place(f"{folder} is read-only too")
    if not current(index):
        discard(path)
    return path


def _no_place(cause: str) -> OutOfReachError:
    advice = "To use a STALE skill here, read its SKILL.md; `guard skills search --json` gives the folder"
    return OutOfReachError(f"cannot write the index, nor a stand-in for it: {cause}. {advice}")


def _path(index: str) -> str:
    """`tempfile` would find the folder too, but importing it slows every search."""
    name = hashlib.sha256(encode(index)).hexdigest()[:32] + ".db"
    if sys.platform == "win32":
        return os.path.join(os.environ.get("TEMP", ""), "guard", name)
    return os.path.join(os.environ.get("TMPDIR") or "/tmp", f"guard-{os.getuid()}", name)


def _is_private(folder: str) -> bool:
    if sys.platform == "win32":  # each user has a temporary folder of their own
        return True
    with suppress(OSError):
        stat = os.lstat(folder)
        return stat.st_uid == os.getuid() and not stat.st_mode & 0o077
    return False


def _written(path: str) -> int:
    try:
        return os.stat(path).st_mtime_ns
    except OSError:
        return 0
