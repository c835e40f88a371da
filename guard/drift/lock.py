"""Writing `guard.lock`."""

import os
from typing import NamedTuple

from guard.config.model import LOCK_FILE
from guard.core.files import write_atomically
from guard.drift.locking.coverage import covered
from guard.drift.locking.kept import kept_pins, lock_on_disk
from guard.drift.locking.writing import render
from guard.skills.examiner import Examiner
from guard.skills.find import Skills


class Written(NamedTuple):
    has_changed: bool
    skills: int
    with_powers: int
    pinned: int
    pins: set[str]


def write(root: str, skills: Skills, pins: set[str] | None = None) -> Written:
    """Keeps the pins that there are, unless others are given. A checkout's CRLF alone is no reason to write."""
    if pins is None:
        pins = kept_pins(root, skills.snapshot.repo)
    found = covered(skills, Examiner(skills.snapshot), pins, None)
    data = render(pins, found)
    has_changed = lock_on_disk(root).replace(b"\r\n", b"\n") != data
    if has_changed:
        write_atomically(os.path.join(root, LOCK_FILE), data)
    return Written(
        has_changed,
        skills=len(found),
        with_powers=sum(bool(record.powers) for record in found.values()),
        pinned=sum(record.fingerprint is not None for record in found.values()),
        pins=pins,
    )
