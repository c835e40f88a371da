"""Telling whose edit it was, in a tree where several tasks may be running.

The tree is looked at whenever a task begins or ends a step there, so each change has one set of tasks that could have
made it.
"""

import time
from enum import Enum, auto
from typing import NamedTuple

from guard.plans.model import Task
from guard.plans.running.rights import Rights
from guard.plans.running.watched_files import FileChange, WatchedFiles
from guard.repo.changes import Change
from guard.repo.runs.tracker import Tracker

_JUST_NOW = 0.05  # seconds


class Step(Enum):
    WORK = auto()
    CHECKS = auto()
    REVIEW = auto()
    AWAY = auto()  # in a worktree, while this is the shared tree


class _Span(NamedTuple):
    """What a path held when a task first changed it, and what it holds now."""

    before: object
    after: object


class Visit:
    """One task's time in one tree."""

    def __init__(self, task: Task, step: Step, first_tree: str) -> None:
        self.task = task
        self.step = step
        self.first_tree = first_tree
        self._edits: dict[str, _Span] = {}
        self._strays: dict[str, _Span] = {}  # each from the first change that was not allowed
        self._blamed: dict[str, Step] = {}
        self.company: dict[str, set[str]] = {}  # for a path, the other tasks that could have edited it
        self.uncovered: set[str] = set()

    @property
    def edits(self) -> list[str]:
        return _still_changed(self._edits)

    @property
    def paths_to_patch(self) -> list[str]:
        """A file that was only ignored before must not look new, or undoing the patch would delete it."""
        return [path for path in self.edits if path not in self.uncovered]

    @property
    def strays(self) -> dict[str, Step]:
        """The paths that it was not allowed to edit, each with its step at the time."""
        return {path: self._blamed[path] for path in _still_changed(self._strays)}

    def note(self, change: Change | FileChange, suspects: list["Visit"], is_stray: bool) -> None:
        path = change.path
        if isinstance(change, Change):
            span = _Span(next(iter(change.before), None), change.after)
            _extend(self._edits, path, span)
        else:
            span = _Span(change.before, change.after)
        if is_stray:
            self._blamed.setdefault(path, self.step)
            _extend(self._strays, path, span)
        others = {str(visit.task.id) for visit in suspects if visit is not self}
        if others:
            self.company.setdefault(path, set()).update(others)


def _extend(spans: dict[str, _Span], path: str, latest: _Span) -> None:
    first = spans.get(path, latest)
    spans[path] = _Span(first.before, latest.after)


def _still_changed(spans: dict[str, _Span]) -> list[str]:
    return sorted(path for path, span in spans.items() if span.before != span.after)


def _without(step: Step, visits: list[Visit]) -> list[Visit]:
    return [visit for visit in visits if visit.step is not step]


class Watch:
    def __init__(self, tracker: Tracker, rights: Rights, *, is_shared: bool) -> None:
        self.tracker = tracker
        self.unclaimed: set[str] = set()  # changed, but by no task: what checks leave behind, mostly
        self._rights = rights
        self._files = WatchedFiles(tracker.root, rights, is_shared)
        self._visits: list[Visit] = []
        self._edited: set[str] = set()
        self._looked_at = time.monotonic()

    def enter(self, task: Task, step: Step) -> Visit:
        # A task mostly starts as another ends, and then that one's last look is this one's first.
        if time.monotonic() - self._looked_at > _JUST_NOW:
            self.look()
        visit = Visit(task, step, self.tracker.tree)
        self._visits.append(visit)
        return visit

    def leave(self, visit: Visit) -> None:
        self._visits.remove(visit)

    def look(self, after_merge: bool = False) -> None:
        """The files that a merged `.gitignore` uncovers are nobody's edit."""
        self._looked_at = float("-inf")  # in case this look fails
        changes = self.tracker.look()
        for change in changes:
            if after_merge and change.path in self.tracker.uncovered:
                self.unclaimed.add(change.path)
            else:
                self._assign(change)
        for visit in self._visits:
            visit.uncovered |= self.tracker.uncovered
        seen = {change.path for change in changes}
        for file in self._files.look():
            if file.path not in seen:
                self._assign_file(file)
        self._looked_at = time.monotonic()

    def _assign(self, change: Change) -> None:
        here = _without(Step.AWAY, self._visits)
        owners = [visit for visit in self._visits if self._rights.allow(visit.task, change.path)]
        entitled = [visit for visit in owners if visit.step in (Step.WORK, Step.CHECKS)]
        suspects = self._visits  # a task in a worktree can reach this tree too
        if owners:
            suspects = entitled or here
        authors = suspects
        if self._could_be_output(change) and any(visit.step is Step.CHECKS for visit in suspects):
            authors = _without(Step.AWAY, _without(Step.CHECKS, suspects))
            if not entitled and change.path in self.unclaimed:  # a check has written it before
                authors = []
        if not authors:
            self.unclaimed.add(change.path)
            return
        self._edited.add(change.path)
        for visit in authors:
            visit.note(change, suspects, is_stray=not entitled)

    def _could_be_output(self, change: Change) -> bool:
        """A check may leave a cache or a report behind. What else it changes counts as its task's edit."""
        if change.path in self.tracker.tracked or change.path in self._edited:
            return False
        if self._rights.is_off_limits(change.path):
            return False
        return not change.is_deletion or change.path in self.unclaimed

    def _assign_file(self, file: FileChange) -> None:
        author = self._rights.evidence.get(file.path)
        if any(visit.task is author and visit.step is not Step.REVIEW for visit in self._visits):
            return
        if not self._visits:
            self.unclaimed.add(file.path)
        for visit in self._visits:
            visit.note(file, self._visits, is_stray=True)
