"""Rules about skills that no longer match the lock, or their copies."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from guard.core.rule import ERROR, WARNING, Problem, Rule, rule
from guard.core.text import some
from guard.skills.find import LOCK_FILE

if TYPE_CHECKING:
    from guard.drift.fingerprint import Drift
    from guard.drift.lock import DamagedError, NewerError
    from guard.drift.mirrors import Mismatch

_RELOCK = f"Run `guard skills lock` and commit {LOCK_FILE}."


@rule("drift-lock", ERROR, on_folders=True)
def lock_drift(drift: "Drift") -> Iterator[Problem]:
    """A skill differs from `guard.lock`.

    The lock covers each skill's whole folder. The commit hook brings it up to date, so in CI this means that a skill
    was changed without the hooks.
    """
    message = {
        "added": f"this skill is not in {LOCK_FILE}",
        "removed": f"this skill is gone, but still in {LOCK_FILE}",
        "renamed": f"this skill is in {LOCK_FILE} as {drift.origin}",
        "changed": f"this skill differs from {LOCK_FILE}",
    }[drift.kind]
    yield Problem(
        lock_drift, message + (f": {', '.join(drift.changes)}" if drift.changes else ""), _RELOCK, path=drift.path
    )


@rule("drift-lock-damaged", ERROR)
def lock_damaged(error: "DamagedError") -> Iterator[Problem]:
    """`guard.lock` has conflict markers, or cannot be read for another reason.

    The lock follows from the skills' files alone, so `guard skills lock` mends it and nothing is lost.
    """
    yield Problem(
        lock_damaged, f"the lock cannot be read: {error.cause}", _RELOCK, error.line, error.line and 1, path=LOCK_FILE
    )


@rule("drift-lock-newer", ERROR)
def lock_newer(error: "NewerError") -> Iterator[Problem]:
    """`guard.lock` was written by a newer guard.

    This guard can neither check it nor rewrite it.
    """
    message = f"the lock has format version {error.version}, which is newer than this guard"
    yield Problem(lock_newer, message, "Upgrade guard.", path=LOCK_FILE)


@rule("drift-mirror", ERROR, on_folders=True)
def mirror(mismatch: "Mismatch") -> Iterator[Problem]:
    """A skill differs between folders that `skills.mirrors` declares, or is missing from one.

    A link to the same folder counts as an equal copy.
    """
    if mismatch.declared:
        yield _copy_problem(mirror, mismatch)


@rule("drift-copy", WARNING, on_folders=True)
def copy(mismatch: "Mismatch") -> Iterator[Problem]:
    """A skill differs between sibling client folders, such as `.claude/skills` and `.agents/skills`.

    Each client then follows other instructions under one name. Declare the folders in `skills.mirrors` to make
    this an error.
    """
    if not mismatch.declared:
        yield _copy_problem(copy, mismatch)


def _copy_problem(rule: Rule, mismatch: "Mismatch") -> Problem:
    if mismatch.files is None:
        return Problem(rule, f"the mirror of {mismatch.other} is missing", "Copy or link it here.", path=mismatch.path)
    message = f"this copy differs from {mismatch.other} in {some(mismatch.files, 10)}"
    return Problem(rule, message, "Make the two the same, or make one a link to the other.", path=mismatch.path)


RULES = (lock_drift, lock_damaged, lock_newer, mirror, copy)
