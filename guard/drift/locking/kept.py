"""What is kept when the lock is written anew: its pins, since all else in it follows from the skills."""

import os

from guard.config.model import LOCK_FILE
from guard.core.files import read_limited
from guard.core.text import decode
from guard.drift.find import MAX_SIZE
from guard.drift.locking.reading import DamagedError, Lock, has_conflict, pins_in
from guard.repo.git import Repo

_UNDER_WAY = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")  # in git's directory


def kept_pins(root: str, repo: Repo | None) -> set[str]:
    """Raises for a lock of a newer version."""
    data = lock_on_disk(root)
    try:
        pins = Lock(data).pins
    except DamagedError:
        pins = pins_in(data)
        if repo and not has_conflict(data):  # it was deleted, emptied or mangled
            pins |= _pins_of(repo, f"HEAD:{LOCK_FILE}")
    if repo:
        pins |= _merged_pins(repo)
    return pins


def _merged_pins(repo: Repo) -> set[str]:
    """Those of a lock that is or was just in conflict, even if someone has taken one side's file to be rid of that."""
    listed = repo.run("ls-files", "--unmerged", "--", LOCK_FILE)
    if not listed and any(os.path.exists(os.path.join(repo.git_dir, name)) for name in _UNDER_WAY):
        listed = repo.run("ls-files", "--resolve-undo", "--", LOCK_FILE)
    stages = {}
    for line in decode(listed).splitlines():
        _, oid, stage, _ = line.split(maxsplit=3)
        stages[stage] = _pins_of(repo, oid)
    base, ours, theirs = (stages.get(stage, set()) for stage in "123")
    return (ours & theirs) | (ours - base) | (theirs - base)


def _pins_of(repo: Repo, blob: str) -> set[str]:
    return pins_in(repo.run("cat-file", "blob", blob, ok=(0, 128)))


def lock_on_disk(root: str) -> bytes:
    path = os.path.join(root, LOCK_FILE)
    if os.path.islink(path) or not os.path.isfile(path):
        return b""
    return read_limited(path, MAX_SIZE) or b""
