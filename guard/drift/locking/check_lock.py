"""Comparing with the lock what a run answers for: what it touches, and never old drift elsewhere."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property

from guard.config.context import Checked, Context
from guard.config.model import LOCK_FILE, NAME
from guard.core.paths import is_within_any
from guard.core.rule import Problem
from guard.drift import find
from guard.drift.earlier import earlier_skills
from guard.drift.locking import rules
from guard.drift.locking.coverage import actual, drift_between, locked
from guard.drift.locking.pins import is_pinned
from guard.drift.locking.reading import DamagedError, Lock, NewerError
from guard.drift.records import SCRIPT, Record
from guard.skills.examiner import examiner_of
from guard.skills.find import Skills

RULES = rules.RULES


def check(context: Context) -> Checked:
    if LOCK_FILE in context.scope.deleted:
        return Checked([rules.deleted()])
    try:
        lock = Lock(context.shared(find.lock_bytes))
        problems = list(_LockCheck(context, lock).problems())
    except NewerError as error:
        problems = [rules.newer(error)]
    except DamagedError as error:
        problems = [rules.damaged(error)]
    return Checked(problems, others=int(context.scope.touches(LOCK_FILE)))


class _LockCheck:
    def __init__(self, context: Context, lock: Lock) -> None:
        self.context = context
        self.scope = context.scope
        self.skills = context.shared(find.own_skills)
        self.lock = lock

    def problems(self) -> Iterator[Problem]:
        folders = self._folders()
        old = locked(self.lock, self.skills, folders)
        new = self._actual(folders)
        for drift in drift_between(self.lock, old, new):
            yield rules.drifted(drift, is_pinned(self.lock.pins, drift.folder))
        dropped = self._dropped_pins()
        if dropped:
            yield rules.unpinned(dropped)
        yield from map(rules.no_longer_manual, self._unlisted_and_no_longer_manual())

    def _actual(self, folders: set[str] | None) -> dict[str, Record]:
        return actual(self.lock, self.skills, self.context.shared(examiner_of), folders)

    def _folders(self) -> set[str] | None:
        """None stands for all."""
        scope = self.scope
        if scope.touches(LOCK_FILE) and not self._earlier_locks:
            return None
        folders = self.context.shared(find.affected_skills) | self._running_a_touched_file()
        if scope.named:
            named = set(scope.named)
            folders.update(folder for folder in self.lock.blocks if is_within_any(folder, named))
        if NAME in (scope.changes or {}):
            earlier = self.context.shared(earlier_skills).config
            folders.update(folder for folder, entry in self.skills.all.items() if earlier.hides(entry.path))
        if self._earlier_locks:
            folders |= set.intersection(*map(self._changed_since, self._earlier_locks))
        return folders

    def _running_a_touched_file(self) -> set[str]:
        """Skills whose grants, hooks or commands name a file in scope. It may be new, and so not in the lock yet."""
        clues = self.context.shared(find.clues_in_lock)
        paths = self.context.shared(find.reached)
        if not clues:
            return set()
        suspects = {}
        for folder, block in self.lock.blocks.items():
            if find.clues_in(block, clues):
                suspects[folder] = self.lock.record(folder)
        naming = {folder for folder, record in suspects.items() if _declares(record, clues)}
        known = [*suspects.items(), *self._actual(naming).items()]
        return {folder for folder, record in known if _runs(record, paths)}

    @cached_property
    def _earlier_locks(self) -> list[Lock]:
        """If the change edits the lock, its sound versions from before. A merge has several."""
        change = (self.scope.changes or {}).get(LOCK_FILE)
        if not change:
            return []
        locks = []
        files = [entry for entry in change.before if entry.is_file]
        for _, data in self.scope.snapshot.read(files, find.MAX_SIZE):
            with suppress(DamagedError, NewerError):
                locks.append(Lock(data))
        return locks

    def _changed_since(self, earlier: Lock) -> set[str]:
        """The folders of which the lock now says something else."""
        lock = self.lock
        found = set()
        for folder in lock.blocks.keys() | earlier.blocks.keys():
            if lock.blocks.get(folder) != earlier.blocks.get(folder) and not _agree(lock, earlier, folder):
                found.add(folder)
        if lock.pins != earlier.pins or lock.version != earlier.version:
            found.update(lock.blocks, find.with_excluded(self.skills).all)
        return found

    def _unlisted_and_no_longer_manual(self) -> list[str]:
        """A skill with no powers need not be in the lock. Then only the change shows that it gains auto-invocation."""
        if self.scope.changes is None:
            return []
        locks = self._earlier_locks or [self.lock]
        edited = self.skills.edited(self.scope)
        unlisted = [folder for folder in edited if not any(folder in lock.blocks for lock in locks)]
        were_manual = self._manual(self.context.shared(earlier_skills), unlisted)
        return sorted(were_manual - self._manual(self.skills, were_manual))

    def _manual(self, skills: Skills, folders: Iterable[str]) -> set[str]:
        files = {folder: skills.snapshot.follow(entry) for folder, entry in skills.among(folders).items()}
        known = self.context.shared(examiner_of).facts(filter(None, files.values()))
        return {folder for folder, file in files.items() if file and known[file].powers.is_manual}

    def _dropped_pins(self) -> set[str]:
        if not self._earlier_locks:
            return set()
        had = set.intersection(*(lock.pins for lock in self._earlier_locks))
        return {pin for pin in had if not is_pinned(self.lock.pins, pin)}


def _declares(record: Record, clues: set[str]) -> bool:
    return any(find.clues_in(power.value, clues) for power in record.powers if power.kind != SCRIPT)


def _runs(record: Record, paths: set[str]) -> bool:
    """A script may be reached through a link to a folder, which is then among the paths."""
    scripts = [power.value for power in record.powers if power.kind == SCRIPT]
    return any(is_within_any(script, paths) for script in scripts)


def _agree(lock: Lock, earlier: Lock, folder: str) -> bool:
    record = lock.record(folder)
    with suppress(DamagedError):
        return record == earlier.record(folder)
    return False
