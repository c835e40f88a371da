"""Closing the ledger of the run before this one, which may have been killed at any moment."""

import json
import os
from contextlib import suppress
from typing import NamedTuple

from guard.core.errors import GuardError, RefusedError, reason
from guard.core.files import unused_name, write_atomically
from guard.core.paths import parents
from guard.plans.model import Task
from guard.plans.results import SKIPPED, Result, failure
from guard.plans.running.evidence_files import stamp
from guard.plans.running.isolation import bring_back_scratch, land, set_aside
from guard.plans.running.ledger import INTERRUPTED, Ledger, Stored, journal_of
from guard.plans.running.record import PENDING, RUNNING, Entry, Record, Row, Underway, field_of
from guard.plans.running.site import Site

_KILLED = "the run was killed"


def close_earlier(site: Site, resume: bool) -> Stored | None:
    """The earlier ledger, if there is one, with a result for every task. A numbered copy of it is kept."""
    folder = site.folder
    file = folder.file(folder.ledger)
    data = folder.read(folder.ledger)
    stored = None
    if data is not None:
        try:
            stored = Stored.of(json.loads(data), file)
            _finish(site, stored)
        except (ValueError, RecursionError) as error:
            if resume:
                raise RefusedError(f"{folder.ledger} cannot be resumed: {error}. --overwrite starts anew") from None
    with suppress(FileNotFoundError):
        os.unlink(journal_of(file))
    site.worktrees.remove_all()
    return stored


def archive(site: Site) -> None:
    """What an earlier run spent stays on record. A copy, so that there is a ledger at every moment."""
    folder = site.folder
    data = folder.read(folder.ledger)
    if data is not None:
        name = unused_name(lambda number: folder.file(f"{folder.path}/_ledger.{number}.json"))
        write_atomically(name, data, 0o600)


def _finish(site: Site, stored: Stored) -> None:
    if stored.head.get("state") != RUNNING:
        return
    called = [site.plan.by_id[name] for name, row in stored.rows.items() if "log" in row and name in site.plan.by_id]
    for task_id, row in stored.rows.items():
        result, record = Entry.from_row(row)
        if result.status == PENDING:
            stored.rows[task_id] = Entry(Result(task_id, SKIPPED, _KILLED), record).to_row()
        elif result.status == RUNNING and "landing" in row:
            stored.rows[task_id] = _finish_landing(site, row["landing"]).to_row()
        elif result.status == RUNNING:
            stored.rows[task_id] = _salvage(site, task_id, Underway.from_row(row), record, called).to_row()
    Ledger(site.folder, stored.head, stored.rows, stored.report()).save(INTERRUPTED)


def _finish_landing(site: Site, landing: Row) -> Entry:
    """The task had been accepted, and its edits were being brought into the shared tree."""
    entry = Entry.from_row(field_of(landing, "result", {}))
    try:
        result = land(site, entry, landing)
    except GuardError as error:
        result = entry.result.unless(f"its edits could not be brought back: {error}")
    return Entry(result, entry.record)


def _salvage(site: Site, task_id: str, underway: Underway, record: Record, called: list[Task]) -> Entry:
    """Keeps as a patch what the task had done."""
    result = failure(task_id, underway.bound, _KILLED)
    if not underway.first_tree:  # release 0.1.0 did not look at edits
        return Entry(result, record)
    try:
        if underway.is_isolated:
            last_tree, record.edits = _salvage_worktree(site, task_id, underway.first_tree)
        else:
            last_tree, record.edits = _edits_in_shared_tree(site, task_id, underway.first_tree, called)
            record.strays = site.shared.contents(_strays_of_the_call(site, record, called))
        record.patch = site.save_patch(underway.stem + ".patch", underway.first_tree, last_tree, record.edits)
        record.is_applied = bool(record.patch) and not underway.is_isolated
    except (GuardError, OSError) as error:
        result = result.unless(f"its edits could not be read: {reason(error)}")
        if underway.is_isolated:
            result = result.unless(set_aside(site, task_id, underway.stem))
    return Entry(result, record)


class _Edits(NamedTuple):
    last_tree: str
    paths: list[str]


def _salvage_worktree(site: Site, task_id: str, first_tree: str) -> _Edits:
    if not os.path.isdir(site.worktrees.path(task_id)):
        return _Edits(first_tree, [])
    if task_id in site.plan.by_id:
        bring_back_scratch(site, site.plan.by_id[task_id])
    tracker = site.worktrees.reopen(task_id, first_tree, site.shared)
    paths = [change.path for change in tracker.look()]
    return _Edits(tracker.tree, paths)


def _edits_in_shared_tree(site: Site, task_id: str, first_tree: str, called: list[Task]) -> _Edits:
    """Nobody has watched since the kill, so this is all that has changed and is not another called task's to edit."""
    paths = []
    for change in site.store.changes(first_tree, site.shared.tree):
        entitled = _entitled(site, change.path, called)
        if not entitled or task_id in entitled:
            paths.append(change.path)
    return _Edits(site.shared.tree, paths)


def _strays_of_the_call(site: Site, record: Record, called: list[Task]) -> list[str]:
    """The log's time is that of the call's end. What changed after it is the user's own work."""
    log = stamp(site.folder.file(record.log or ""))
    if not log:
        return []
    strays = [path for path in record.edits if not _entitled(site, path, called)]
    return [path for path in strays if _last_change(site, path) <= log.modified]


def _entitled(site: Site, path: str, tasks: list[Task]) -> list[str | None]:
    return [task.id for task in tasks if site.rights.allow(task, path)]


def _last_change(site: Site, path: str) -> int:
    """For a path that is gone, that of the nearest folder."""
    files = map(site.folder.file, (path, *parents(path)))
    found = os.lstat(next(filter(os.path.lexists, files)))
    return max(found.st_mtime_ns, found.st_ctime_ns)
