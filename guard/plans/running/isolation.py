"""Giving a task a worktree, and bringing back what it made there."""

import os
import posixpath
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path

from guard.plans.model import Task
from guard.plans.results import Result
from guard.plans.running.evidence_files import missing_evidence, stays_in_scratch
from guard.plans.running.folder import make_run_folder
from guard.plans.running.record import Entry, Row, field_of
from guard.plans.running.site import Site
from guard.repo.listing import SUBMODULE
from guard.repo.runs import merging
from guard.repo.runs.submodules import has_uncommitted_work, staged
from guard.repo.runs.tracker import Tracker


def make_worktree(site: Site, task: Task, scratch_files: Iterable[str]) -> Tracker:
    tracker = site.worktrees.add(str(task.id), site.shared)
    make_run_folder(tracker.root, posixpath.dirname(task.scratch))
    for path in scratch_files:
        send(site, task, path)
    return tracker


def send(site: Site, task: Task, path: str) -> None:
    """Copies a scratch file, which no worktree has by itself."""
    worktree = site.worktrees.path(str(task.id))
    make_run_folder(worktree, posixpath.dirname(path))
    if os.path.isfile(site.folder.file(path)):
        shutil.copyfile(site.folder.file(path), os.path.join(worktree, path))


def bring_back_scratch(site: Site, task: Task) -> None:
    """Its evidence, and whatever else it has put beside that, as long as no other file is in the way."""
    worktree = site.worktrees.path(str(task.id))
    paths = []
    if not missing_evidence(worktree, task.scratch, site.plan):
        paths.append(task.scratch)
    folder = posixpath.dirname(task.scratch)
    for file in Path(worktree, folder).rglob("*"):
        path = file.relative_to(worktree).as_posix()
        is_free = path not in site.rights.evidence and not os.path.lexists(site.folder.file(path))
        if is_free and stays_in_scratch(worktree, path) and file.is_file():
            paths.append(path)
    for path in paths:
        site.folder.write(path, Path(worktree, path).read_bytes())


def nested_repositories(tracker: Tracker, edits: list[str]) -> list[str]:
    """Those that hold work. A patch has only the commit of such a folder, and none of its files."""
    folders = [entry.path for entry in staged(tracker.git) if entry.mode == SUBMODULE]
    return [path for path in folders if path in edits or has_uncommitted_work(os.path.join(tracker.root, path))]


def merge(site: Site, entry: Entry, before_landing: Callable[[Row], None]) -> Result:
    """Brings an accepted task's edits into the shared tree. The callback gets what `land` needs after a kill."""
    patch = site.folder.read(entry.record.patch or "") or b""
    try:
        merged = merging.merged(site.shared, patch)
    except merging.ConflictError as conflict:
        return _no_longer_merges(entry, conflict)
    landing = {"before": site.shared.tree, "after": merged, "result": entry.to_row()}
    before_landing(landing)
    return land(site, entry, landing)


def land(site: Site, entry: Entry, landing: Row) -> Result:
    try:
        merging.land(site.shared, field_of(landing, "before", ""), field_of(landing, "after", ""))
    except merging.ConflictError as conflict:
        return _no_longer_merges(entry, conflict)
    entry.record.is_applied = True
    return entry.result


def _no_longer_merges(entry: Entry, conflict: merging.ConflictError) -> Result:
    return entry.result.unless(f"its edits no longer merge: {conflict}")


def set_aside(site: Site, task_id: str, stem: str) -> str | None:
    """For work that no patch can hold. Says where it is."""
    path = stem + ".tree"
    try:
        site.worktrees.set_aside(task_id, site.folder.file(path))
    except FileNotFoundError:
        return None
    return f"its files are kept in {path}"
