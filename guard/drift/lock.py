"""Writing `guard.lock`."""

import os
from typing import NamedTuple

from guard.core.files import read_limited, write_atomically
from guard.drift.find import MAX_SIZE
from guard.drift.locking.coverage import covered
from guard.drift.locking.reading import DamagedError, Lock, has_conflict, pins_in
from guard.drift.locking.writing import render
from guard.repo.git import Repo
from guard.skills.examiner import Examiner
from guard.skills.find import LOCK_FILE, Skills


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
    has_changed = _on_disk(root).replace(b"\r\n", b"\n") != data
    if has_changed:
        write_atomically(os.path.join(root, LOCK_FILE), data)
    return Written(
        has_changed,
        skills=len(found),
        with_powers=sum(bool(record.powers) for record in found.values()),
        pinned=sum(record.fingerprint is not None for record in found.values()),
        pins=pins,
    )


def kept_pins(root: str, repo: Repo | None) -> set[str]:
    """Pins are all that a lock holds which does not follow from the skills. Raises for a lock of a newer version."""
    data = _on_disk(root)
    try:
        return Lock(data).pins
    except DamagedError:
        pins = pins_in(data)
    if repo and not has_conflict(data):
        # Someone may have deleted or emptied the file to be rid of a conflict.
        for revision in ("HEAD", "MERGE_HEAD", "CHERRY_PICK_HEAD", "REBASE_HEAD"):
            pins |= pins_in(repo.run("cat-file", "blob", f"{revision}:{LOCK_FILE}", ok=(0, 128)))
    return pins


def _on_disk(root: str) -> bytes:
    path = os.path.join(root, LOCK_FILE)
    if os.path.islink(path) or not os.path.isfile(path):
        return b""
    return read_limited(path, MAX_SIZE) or b""
