"""Reading and writing files on disk, safely."""

import itertools
import os
import stat
from collections.abc import Callable
from contextlib import suppress


def write_atomically(path: str, data: bytes, mode: int | None = None) -> None:
    """Readers see the old bytes or the new ones, even if this process is killed. The mode is kept unless given."""
    if mode is None:
        mode = _mode_of(path)
    # A fixed name would let two writers mix their bytes.
    temporary = f"{path}.{os.getpid()}.guard-tmp"
    _remove_abandoned(path)
    try:
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, mode or 0o666)) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if mode is not None:
            os.chmod(temporary, mode)
        os.replace(temporary, path)
    except BaseException as error:
        with suppress(OSError):
            os.unlink(temporary)
        if isinstance(error, OSError):
            error.filename = path
        raise


def _mode_of(path: str) -> int | None:
    """The permissions of a regular file, if one is there."""
    with suppress(FileNotFoundError):
        mode = os.lstat(path).st_mode
        if stat.S_ISREG(mode):
            return stat.S_IMODE(mode)
    return None


def _remove_abandoned(path: str) -> None:
    """Clears what killed writers left beside `path`. A live writer that loses its file fails without harm."""
    folder, name = os.path.split(path)
    for other in os.listdir(folder or "."):
        if other.startswith(name + ".") and other.endswith(".guard-tmp"):
            with suppress(OSError):
                os.unlink(os.path.join(folder, other))


def unused_name(numbered: Callable[[int], str]) -> str:
    return next(name for name in map(numbered, itertools.count(1)) if not os.path.lexists(name))


def read_limited(path: str, limit: int) -> bytes | None:
    """The file's bytes, or None if there are more than `limit`."""
    with open(path, "rb") as file:
        size = os.fstat(file.fileno()).st_size
        if size > limit:
            return None
        data = file.read(size or limit + 1)  # a pipe has no size
    if len(data) > limit:
        return None
    return data


def relative_to(root: str, path: str) -> str | None:
    """`path` from `root` with `/`, "" for the root itself, and None if it lies outside. Both are absolute."""
    prefix = os.path.join(root, "")
    if not os.path.normcase(os.path.join(path, "")).startswith(os.path.normcase(prefix)):
        return None
    return path[len(prefix) :].replace(os.sep, "/")


def file_inside(root: str, path: str) -> str | None:
    """Where `path` really is, if that is a regular file and no link leads out of `root`."""
    real = os.path.realpath(os.path.join(root, path))
    if relative_to(os.path.realpath(root), real) and os.path.isfile(real):
        return real
    return None
