"""Which skills a lock covers, with what it says of them and what it should say."""

from collections.abc import Collection, Iterable

from guard.core.paths import join
from guard.drift.compare import ADDED, Drift, compare
from guard.drift.find import with_excluded
from guard.drift.locking.pins import is_pinned
from guard.drift.locking.reading import Lock
from guard.drift.records import NOTHING, Record, digest_records, read_skills, records
from guard.skills.examiner import Examiner
from guard.skills.find import SKILL_FILE, Skills


def locked(lock: Lock, skills: Skills, folders: Iterable[str] | None) -> dict[str, Record]:
    """What the lock says of these folders or, for None, of all."""
    if folders is None:
        folders = lock.blocks
    overriding: Collection[str] = lock.pins
    if lock.version == 1:
        overriding = ()  # it was written without what the config excludes
    found = {folder: lock.record(folder) for folder in folders if _is_covered(skills, overriding, folder)}
    return {folder: record for folder, record in found.items() if record != NOTHING}


def actual(lock: Lock, skills: Skills, examiner: Examiner, folders: Iterable[str] | None) -> dict[str, Record]:
    """What a lock of that version, with those pins, would say of them now."""
    if lock.version == 1:
        return digest_records(skills, examiner, skills.among(folders))
    return covered(skills, examiner, lock.pins, folders)


def covered(skills: Skills, examiner: Examiner, pins: set[str], folders: Iterable[str] | None) -> dict[str, Record]:
    found = with_excluded(skills).among(folders)
    chosen = {folder: entry for folder, entry in found.items() if _is_covered(skills, pins, folder)}
    return records(skills, read_skills(skills, examiner, chosen), lambda folder: is_pinned(pins, folder))


def drift_between(lock: Lock, old: dict[str, Record], new: dict[str, Record]) -> list[Drift]:
    """A skill that has no powers and no pin need not be listed, even if it sets `disable-model-invocation`."""
    found = compare(old, new)
    return [drift for drift in found if drift.kind != ADDED or drift.gains or is_pinned(lock.pins, drift.folder)]


def _is_covered(skills: Skills, pins: Collection[str], folder: str) -> bool:
    return not skills.config.hides(join(folder, SKILL_FILE)) or is_pinned(pins, folder)
