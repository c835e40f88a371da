"""The working tree against the lock and, for what no lock covers, against the index. Nothing is written."""

import os
from typing import NamedTuple

from guard.config.loader import Loader
from guard.config.model import LOCK_FILE
from guard.drift.compare import ADDED, CHANGED, CHANGES, Drift, by_path, compare
from guard.drift.earlier import at_head
from guard.drift.find import read_lock
from guard.drift.locking.coverage import actual, drift_between, locked
from guard.drift.locking.pins import is_pinned
from guard.drift.locking.reading import EVERYTHING, Lock
from guard.drift.records import NOTHING, Fingerprint, Record, digest_record
from guard.library.library import Library
from guard.library.records import Comparison, Contents
from guard.repo.git import Repo
from guard.repo.snapshots.disk import OnDisk
from guard.repo.snapshots.disk_diff import DiskDiff
from guard.repo.snapshots.worktree import WorkTree, on_disk
from guard.skills.examiner import Examiner
from guard.skills.find import Skills


class Status(NamedTuple):
    """Each list is None if the skills were not compared with that."""

    drift: list[Drift]
    from_lock: list[Drift] | None = None
    from_index: list[Drift] | None = None


def status(repo: Repo | None, db: str | None, loader: Loader) -> Status:
    has_library = bool(repo or db)
    root = "."
    if repo:
        root = repo.root
    if not os.path.lexists(os.path.join(root, LOCK_FILE)):
        if not has_library:
            tree = on_disk(None)
            return Status(by_path(Drift(folder, ADDED) for folder in Skills(tree, loader.load(tree)).all))
        comparison = Library.open(repo, loader, db).compare()
        drift = _against_index(comparison)
        if not comparison.has_index:
            return Status(drift)
        return Status(drift, from_index=drift)
    tree = _tree_with_lock(repo)
    lock = Lock(read_lock(tree))
    from_lock = _against_lock(lock, Skills(tree, loader.load(tree)))
    if has_library and EVERYTHING not in lock.pins:
        comparison = Library.open(repo, loader, db).compare()
        if comparison.has_index:
            from_index = [drift for drift in _against_index(comparison) if not is_pinned(lock.pins, drift.folder)]
            return Status(_joined(from_lock, from_index), from_lock, from_index)
    return Status(from_lock, from_lock)


def _tree_with_lock(repo: Repo | None) -> OnDisk:
    tree = on_disk(repo)
    if repo and not tree.get(LOCK_FILE):
        return WorkTree(repo, DiskDiff(repo, forced=[LOCK_FILE]))
    return tree


def _against_lock(lock: Lock, skills: Skills) -> list[Drift]:
    old = locked(lock, skills, None)
    new = actual(lock, skills, Examiner(skills.snapshot, remember=False), None)
    unlisted = [folder for folder in new.keys() - old.keys() if new[folder].powers]
    if unlisted:
        # The lock leaves out skills without powers, so only git can tell whether one with its first is new.
        committed = at_head(skills).among(unlisted)
        old |= {folder: NOTHING for folder in committed if not is_pinned(lock.pins, folder)}
    return drift_between(lock, old, new)


def _joined(from_lock: list[Drift], from_index: list[Drift]) -> list[Drift]:
    """One entry for each skill. The index knows every skill, so it is the better judge of what came, went or moved."""
    found = {drift.folder: drift for drift in from_lock}
    for drift in from_index:
        other = found.get(drift.folder)
        if other:
            changes = tuple(change for change in CHANGES if change in drift.changes + other.changes)
            if drift.kind == CHANGED:
                drift = other._replace(changes=changes)
            else:
                drift = drift._replace(gains=other.gains, losses=other.losses)
        found[drift.folder] = drift
    origins = {drift.origin for drift in found.values()}
    return by_path(drift for drift in found.values() if drift.folder not in origins)


def _against_index(comparison: Comparison) -> list[Drift]:
    return compare(_records(comparison.indexed), _records(comparison.on_disk))


def _records(skills: dict[str, Contents]) -> dict[str, Record]:
    found = {}
    for path, skill in skills.items():
        folder = path
        if path == ".":
            folder = ""
        fingerprint = Fingerprint(skill.content, skill.description, skill.name, skill.files)
        found[folder] = digest_record(fingerprint, skill.tools)
    return found
