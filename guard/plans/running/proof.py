"""A worker's word is not enough: its scratch file has to be on disk."""

import os

from guard.config.model import SCRATCH
from guard.core.files import relative_to
from guard.plans.model import Plan


def stays_in_scratch(root: str, path: str) -> bool:
    scratch = os.path.join(os.path.realpath(root), SCRATCH)
    return bool(relative_to(scratch, os.path.realpath(os.path.join(root, path))))


def written_at(root: str, path: str) -> int | None:
    """When a file that has content was last written, in nanoseconds on its file system's clock."""
    try:
        stat = os.stat(os.path.join(root, path))
    except OSError:
        return None
    return stat.st_mtime_ns if stat.st_size else None


def missing_proof(root: str, path: str, plan: Plan) -> str | None:
    """Why the scratch file is no evidence, if it is none."""
    if not stays_in_scratch(root, path):
        return "its scratch file leads out of scratch through a link"
    file = os.path.join(root, path)
    if not os.path.isfile(file):
        return "its scratch file does not exist"
    real = relative_to(os.path.realpath(root), os.path.realpath(file)) or path
    if real != path and ("/_ledger" in real or any(task.scratch == real for task in plan.tasks)):
        return f"its scratch file is a link to {real}, which is not its own"
    try:
        with open(file, "rb") as evidence:
            blank = not any(block.strip() for block in iter(lambda: evidence.read(1 << 16), b""))
    except OSError as error:
        return f"its scratch file cannot be read: {error.strerror}"
    return "its scratch file is empty" if blank else None
