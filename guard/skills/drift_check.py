"""Choosing the drift that a run answers for: of what it touches, and never old drift elsewhere."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from guard import config
from guard.errors import GuardError
from guard.repo.listing import LINK, Entry
from guard.repo.scope import Scope
from guard.repo.snapshot import is_within
from guard.rule import Raised, apply
from guard.skills.find import LOCK_FILE, Skills

if TYPE_CHECKING:
    from guard.skills.facts import Examiner
    from guard.skills.fingerprint import Fingerprint


class DriftCheck:
    def __init__(self, skills: Skills, scope: Scope, examiner: Callable[[], "Examiner"]) -> None:
        self.skills, self.scope, self.examiner = skills, scope, examiner

    def __iter__(self) -> Iterator[Raised]:
        scope = self.scope
        entry = scope.snapshot.get(LOCK_FILE)
        if entry and (scope.named or scope.touches(LOCK_FILE) or scope.touches(config.NAME) or self._affected):
            yield from self._check_lock(entry)
        if scope.is_whole or self._affected or self._links or scope.touches(config.NAME):
            yield from self._check_mirrors()

    @cached_property
    def _affected(self) -> set[str]:
        is_forced = self.scope.snapshot.is_forced  # what git ignores can never be in the lock
        return {folder for folder in self.skills.affected(self.scope) if not is_forced(folder)}

    @cached_property
    def _links(self) -> set[str]:
        """Links that come, go or change, and the skills that link to a file in scope."""
        live = (link.path for link in self.scope.snapshot.links if self.scope.touches_target(link))
        linking = {owner for path in live if (owner := self.skills.owner(path))}
        before = (entry for change in (self.scope.changes or {}).values() for entry in change.before)
        return linking | {entry.path for entry in (*self.scope.entries, *before) if entry.mode == LINK}

    @cached_property
    def _earlier_config(self) -> config.Config:
        """The config before this change, or the current one if the change leaves it alone."""
        change = (self.scope.changes or {}).get(config.NAME)
        if not change:
            return self.skills.config
        with suppress(GuardError):
            for entry in change.before:
                return config.load_entry(self.scope.snapshot, entry)
        return config.Config()

    def _check_lock(self, entry: Entry) -> Iterator[Raised]:
        from guard.skills import drift_rules, lock
        from guard.skills.fingerprint import compare, fingerprints

        try:
            locked = lock.read(self.scope.snapshot, entry)
        except lock.NewerError as error:
            yield from apply([drift_rules.lock_newer], error)
        except lock.DamagedError as error:
            yield from apply([drift_rules.lock_damaged], error)
        else:
            folders = self._folders_to_compare(locked)
            old = locked if folders is None else {folder: locked[folder] for folder in folders if folder in locked}
            for drift in compare(lock.visible(old, self.skills), fingerprints(self.skills, self.examiner(), folders)):
                yield from apply([drift_rules.lock_drift], drift)

    def _folders_to_compare(self, locked: dict[str, "Fingerprint"]) -> set[str] | None:
        from guard.skills import lock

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

    def _check_mirrors(self) -> Iterator[Raised]:
        from guard.skills.mirrors import mismatches

        touched = None
        if not self.scope.is_whole:
            earlier = list(map(list, self._earlier_config.mirrors))
            declared = [root for roots in self.skills.config.mirrors if list(roots) not in earlier for root in roots]
            touched = {*self._affected, *self._links, *declared}
        for mismatch in mismatches(self.skills, touched):
            from guard.skills import drift_rules

            yield from apply([drift_rules.mirror, drift_rules.copy], mismatch)
