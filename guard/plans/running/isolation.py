"""Giving a task a worktree, and bringing back what it made there."""

import os
import posixpath
import shutil
from collections.abc import Iterable

from guard.plans.model import Task
from guard.plans.results import Result
from guard.plans.running.evidence_files import missing_evidence
from guard.plans.running.folder import make_run_folder
from guard.plans.running.record import Entry
from guard.plans.running.site import Site
from guard.repo.runs import merging


def send(site: Site, worktree: str, paths: Iterable[str]) -> None:
    """Copies scratch files, which no worktree has by itself."""
    for path in paths:
        make_run_folder(worktree, posixpath.dirname(path))
        if os.path.isfile(site.folder.file(path)):
            shutil.copyfile(site.folder.file(path), os.path.join(worktree, path))


def bring_back_evidence(site: Site, task: Task) -> None:
    worktree = site.worktrees.path(str(task.id))
    if not missing_evidence(worktree, task.scratch, site.plan):
        with open(os.path.join(worktree, task.scratch), "rb") as evidence:
            site.folder.write(task.scratch, evidence.read())


def land(site: Site, entry: Entry, before: str, after: str) -> Result:
    """Changes the shared tree from `before` to `after`, which has the accepted task's edits."""
    try:
        merging.land(site.shared, before, after)
    except merging.ConflictError as conflict:
        return entry.result.unless(no_longer_merge(conflict))
    entry.record.is_applied = True
    return entry.result


def no_longer_merge(conflict: merging.ConflictError) -> str:
    return f"its edits no longer merge: {conflict}"


def set_aside(site: Site, task_id: str, stem: str) -> str | None:
    """For work that no patch can hold. Says where it is."""
    path = stem + ".tree"
    try:
        site.worktrees.set_aside(task_id, site.folder.file(path))
    except FileNotFoundError:
        return None
    return f"its files are kept in {path}"
