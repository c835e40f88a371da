"""Telling whose edit it was, in a tree where several tasks may be running.

The tree is looked at whenever a task begins or ends a step there, so each change has one set of tasks that could have
made it.
"""

import time
from enum import Enum, auto
from typing import NamedTuple

from guard.plans.model import Task
from guard.plans.running.evidence_files import FileChange, WatchedFiles
from guard.plans.running.rights import Rights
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
        self._unseen_by_git: dict[str, _Span] = {}
        self._blamed: dict[str, Step] = {}
        self.company: dict[str, set[str]] = {}  # for a path, the other tasks that could have edited it

    @property
    def edits(self) -> list[str]:
        return _still_changed(self._edits)

    @property
    def strays(self) -> dict[str, Step]:
        """The paths that it was not allowed to edit, each with its step at the time."""
        changed = sorted({*self.edits, *_still_changed(self._unseen_by_git)})
        return {path: self._blamed[path] for path in changed if path in self._blamed}

    def note(self, change: Change | FileChange, suspects: list["Visit"], is_stray: bool) -> None:
        if isinstance(change, Change):
            spans = self._edits
            span = _Span(next(iter(change.before), None), change.after)
        else:
            spans = self._unseen_by_git
            span = _Span(change.before, change.after)
        spans[change.path] = spans.get(change.path, span)._replace(after=span.after)
        if is_stray:
            self._blamed.setdefault(change.path, self.step)
        others = {str(visit.task.id) for visit in suspects if visit is not self}
        if others:
            self.company.setdefault(change.path, set()).update(others)


def _still_changed(spans: dict[str, _Span]) -> list[str]:
    return sorted(path for path, span in spans.items() if span.before != span.after)


def _without(step: Step, visits: list[Visit]) -> list[Visit]:
    return [visit for visit in visits if visit.step is not step]


class Watch:
    def __init__(self, tracker: Tracker, rights: Rights) -> None:
        self.tracker = tracker
        self.unclaimed: set[str] = set()  # changed, but by no task: what checks leave behind, mostly
        self._rights = rights
        self._files = WatchedFiles(tracker.root, [*rights.rule_files, *rights.evidence])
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

    def look(self) -> None:
        self._looked_at = float("-inf")  # in case this look fails
        changes = self.tracker.look()
        for change in changes:
            self._assign(change)
        seen = {change.path for change in changes}
        for file in self._files.look():
            if file.path not in seen:
                self._assign_file(file)
        self._looked_at = time.monotonic()

    def _suspects(self) -> list[Visit]:
        """A task in a worktree can reach this tree too, but one that runs here is the likelier."""
        return _without(Step.AWAY, self._visits) or self._visits

    def _assign(self, change: Change) -> None:
        suspects = self._suspects()
        entitled = [visit for visit in suspects if self._may_edit(visit, change.path)]
        authors = entitled or suspects
        if entitled:  # only what an isolated task does in its worktree counts as its work
            authors = _without(Step.AWAY, authors)
        if self._could_be_output(change):
            authors = _without(Step.CHECKS, authors)
            if not entitled and self._is_known_output(change.path):
                authors = []
        if not authors:
            self.unclaimed.add(change.path)
            return
        self._edited.add(change.path)
        for visit in authors:
            visit.note(change, entitled or suspects, is_stray=not entitled)

    def _is_known_output(self, path: str) -> bool:
        """Whether a check is running, and one has written this before."""
        is_checking = any(visit.step is Step.CHECKS for visit in self._visits)
        return is_checking and path in self.unclaimed

    def _may_edit(self, visit: Visit, path: str) -> bool:
        return visit.step is not Step.REVIEW and self._rights.allow(visit.task, path)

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
        suspects = self._suspects()
        if not suspects:
            self.unclaimed.add(file.path)
        for visit in suspects:
            visit.note(file, suspects, is_stray=True)
