"""Choosing the drift that a run answers for: of what it touches, and never old drift elsewhere."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from guard.config import model as config
from guard.config.context import Checked, Context
from guard.core.errors import GuardError
from guard.core.rule import Problem, apply
from guard.drift import lock
from guard.drift import rules as drift_rules
from guard.drift.find import affected_links, affected_skills
from guard.drift.fingerprint import Fingerprint, compare, fingerprints
from guard.drift.mirrors import mismatches
from guard.repo.listing import Entry
from guard.repo.snapshots.snapshot import is_within
from guard.skills.examiner import examiner_of
from guard.skills.find import LOCK_FILE, skills_of

RULES = drift_rules.RULES


def check(context: Context) -> Checked:
    return Checked(list(_DriftCheck(context).problems()))


class _DriftCheck:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.scope = context.scope
        self.skills = context.shared(skills_of)
        self.examiner = context.shared(examiner_of)

    def problems(self) -> Iterator[Problem]:
        scope = self.scope
        entry = scope.snapshot.get(LOCK_FILE)
        if entry and (scope.named or scope.touches(LOCK_FILE) or scope.touches(config.NAME) or self._affected):
            yield from self._check_lock(entry)
        if scope.is_whole or self._affected or self._links or scope.touches(config.NAME):
            yield from self._check_mirrors()

    @property
    def _affected(self) -> set[str]:
        return self.context.shared(affected_skills)

    @property
    def _links(self) -> set[str]:
        return self.context.shared(affected_links)

    @cached_property
    def _earlier_config(self) -> config.Config:
        """The config before this change, or the current one if the change leaves it alone."""
        change = (self.scope.changes or {}).get(config.NAME)
        if not change:
            return self.skills.config
        with suppress(GuardError):
            for entry in change.before:
                return self.context.loader.load_entry(self.scope.snapshot, entry)
        return config.Config()

    def _check_lock(self, entry: Entry) -> Iterator[Problem]:
        try:
            locked = lock.read(self.scope.snapshot, entry)
        except lock.NewerError as error:
            yield from apply([drift_rules.lock_newer], error)
        except lock.DamagedError as error:
            yield from apply([drift_rules.lock_damaged], error)
        else:
            folders = self._folders_to_compare(locked)
            old = locked if folders is None else {folder: locked[folder] for folder in folders if folder in locked}
            for drift in compare(lock.visible(old, self.skills), fingerprints(self.skills, self.examiner, folders)):
                yield from apply([drift_rules.lock_drift], drift)

    def _folders_to_compare(self, locked: dict[str, Fingerprint]) -> set[str] | None:
        scope = self.scope
        if scope.changes is None:
            if scope.touches(LOCK_FILE):
                return None
            return self._affected | {
                folder for folder in locked for path in scope.named or () if is_within(folder, path)
            }
        folders = set(self._affected)
        if (earlier := self._earlier_config) != self.skills.config:
            folders.update(folder for folder, entry in self.skills.all.items() if earlier.hides(entry.path))
        if change := scope.changes.get(LOCK_FILE):
            try:
                olds = [lock.read(scope.snapshot, entry) for entry in change.before]
            except (lock.DamagedError, lock.NewerError):
                olds = []
            if not olds:
                return None
            names = set(locked).union(*olds)
            folders.update(folder for folder in names if all(old.get(folder) != locked.get(folder) for old in olds))
        return folders

    def _check_mirrors(self) -> Iterator[Problem]:
        touched = None
        if not self.scope.is_whole:
            earlier = list(map(list, self._earlier_config.mirrors))
            declared = [root for roots in self.skills.config.mirrors if list(roots) not in earlier for root in roots]
            touched = {*self._affected, *self._links, *declared}
        for mismatch in mismatches(self.skills, touched):
            yield from apply([drift_rules.mirror, drift_rules.copy], mismatch)
