"""Pins: the paths below which the lock holds every byte of every skill."""

import os
from collections.abc import Collection, Sequence

from guard.core.errors import UsageError
from guard.core.files import relative_to
from guard.core.paths import folder_of, is_within, is_within_any
from guard.core.text import some
from guard.drift.locking.reading import EVERYTHING
from guard.skills.find import Skills, is_skill_file


def is_pinned(pins: Collection[str], folder: str) -> bool:
    return bool(pins) and is_within_any(folder, pins)


def shown(pins: Collection[str]) -> str:
    return some([pin or "." for pin in sorted(pins)])


def edited(pins: set[str], root: str, skills: Skills, pin: Sequence[str], unpin: Sequence[str]) -> set[str]:
    """The paths are as the user typed them. Unpinning comes first, so that one call can narrow a pin."""
    pins = set(pins)
    for typed in unpin:
        pins -= _pins_meant(pins, _from_root(root, typed), typed)
    for typed in pin:
        path = _from_root(root, typed)
        if not os.path.isdir(os.path.join(root, path)):
            raise UsageError(f"--pin takes a folder, and {typed} is none")
        if path != EVERYTHING and not any(is_skill_file(entry.path) for entry in skills.snapshot.under(path)):
            raise UsageError(f"git sees no skill at or below {typed}; links and submodules are not followed")
        pins.add(path)
    return pins


def _pins_meant(pins: set[str], path: str, typed: str) -> set[str]:
    if path in pins:
        return {path}
    below = {pin for pin in pins if is_within(pin, path)}
    if below or path == EVERYTHING:
        return below
    if not pins:
        raise UsageError(f"{typed} is not pinned, and nor is anything else")
    raise UsageError(f"{typed} has no pin of its own; the pins are {shown(pins)}")


def _from_root(root: str, typed: str) -> str:
    path = relative_to(os.path.realpath(root), os.path.realpath(typed))
    if path is None:
        raise UsageError(f"{typed} lies outside {root}")
    if is_skill_file(path):
        return folder_of(path)
    return path
