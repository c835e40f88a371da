"""A worker's word is not enough: its scratch file has to be on disk."""

import hashlib
import os
import stat
from collections.abc import Iterator
from typing import NamedTuple

from guard.config.model import SCRATCH
from guard.core.files import relative_to
from guard.plans.model import Plan


class Stamp(NamedTuple):
    """Differs once a file has been written, even with the bytes that it had."""

    inode: int
    size: int
    modified: int
    changed: int


def stamp(file: str) -> Stamp | None:
    try:
        found = os.stat(file)
    except OSError:
        return None
    if not stat.S_ISREG(found.st_mode):
        return None
    return Stamp(found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns)


def digest(file: str) -> str | None:
    """None for anything but a regular file that can be read."""
    if not os.path.isfile(file):
        return None
    hashed = hashlib.sha256()
    try:
        for block in _blocks(file):
            hashed.update(block)
    except OSError:
        return None
    return hashed.hexdigest()


def _blocks(file: str) -> Iterator[bytes]:
    with open(file, "rb") as opened:
        yield from iter(lambda: opened.read(1 << 16), b"")


def stays_in_scratch(root: str, path: str) -> bool:
    scratch = os.path.join(os.path.realpath(root), SCRATCH)
    return bool(relative_to(scratch, os.path.realpath(os.path.join(root, path))))


def missing_evidence(root: str, path: str, plan: Plan) -> str | None:
    """Why the scratch file is no evidence, if it is none."""
    if not stays_in_scratch(root, path):
        return "its scratch file leads out of scratch through a link"
    file = os.path.join(root, path)
    if not os.path.isfile(file):
        return "its scratch file does not exist"
    real = relative_to(os.path.realpath(root), os.path.realpath(file)) or path
    if real != path and _is_anothers(real, plan):
        return f"its scratch file is a link to {real}, which is not its own"
    try:
        if not any(block.strip() for block in _blocks(file)):
            return "its scratch file is empty"
    except OSError as error:
        return f"its scratch file cannot be read: {error.strerror}"
    return None


def _is_anothers(path: str, plan: Plan) -> bool:
    is_guards = "/_" in path or path.endswith((".log", ".patch"))
    return is_guards or any(task.scratch == path for task in plan.tasks)
