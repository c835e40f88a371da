"""`guard plan verify`: the gates of a run, for work that has already been done."""

import json
import os
import tempfile
from dataclasses import dataclass, field, replace
from typing import Any

from guard.config.model import LOCK_FILE
from guard.core import jsonfile
from guard.core.console import warn
from guard.core.errors import UsageError, reason
from guard.core.files import read_limited
from guard.core.text import count, quoted, some
from guard.plans.model import Task
from guard.plans.results import (
    MAX_DEPTH,
    SKIPPED,
    Result,
    RunReport,
    failure,
    measure,
    parse_reply,
    unmet_dependency,
)
from guard.plans.running import gates
from guard.plans.running.calls.commands import Checked, Commands
from guard.plans.running.calls.keepers import Keepers
from guard.plans.running.evidence_files import missing_evidence
from guard.plans.running.ledger import Stored
from guard.plans.running.outcome import Outcome
from guard.plans.running.project import Project
from guard.plans.running.record import OBSERVED, PENDING, RUNNING, Entry, Record
from guard.plans.running.resume import change_since
from guard.plans.running.rights import Rights
from guard.repo.history.commits import History

_MAX_SIZE = 64 << 20


@dataclass
class Verification:
    """Each part is None unless it was asked for."""

    outcome: Outcome | None = None
    changed: list[str] | None = None  # in the range
    strays: list[str] | None = None  # those of them that no task may edit
    checks: dict[str, Checked] | None = None  # by task
    notes: list[str] = field(default_factory=list)

    @property
    def has_passed(self) -> bool:
        if self.strays or any(checked.failure for checked in (self.checks or {}).values()):
            return False
        return not self.outcome or self.outcome.report.all_accepted

    def to_dict(self) -> dict[str, Any]:
        found: dict[str, Any] = {"version": 1, "passed": self.has_passed}
        if self.outcome:
            found |= self.outcome.to_dict()
        if self.changed is not None:
            found["range"] = {"changed": len(self.changed), "notAllowed": self.strays}
        if self.checks is not None:
            found["checks"] = [{"id": task_id, "failure": each.failure} for task_id, each in self.checks.items()]
        return found | {"notes": self.notes}


def verify(project: Project, results: str | None, history: History | None, check_timeout: float | None) -> Verification:
    """Checks are run only if they are given a timeout."""
    verification = Verification()
    replies = None
    if results is not None:
        replies = _read_results(results)
    if history:
        _judge_range(project, history, verification)
    if check_timeout is not None:
        verification.checks = _run_checks(project, check_timeout)
        if history and history.tip != history.repo.head:
            verification.notes.append("The checks ran in the working tree, which is not at the end of the range.")
    if replies is not None:
        verification.outcome = _judge_results(project, replies, verification.checks or {})
        named = replies.rows if isinstance(replies, Stored) else replies
        strangers = [quoted(name) for name in named if name not in project.plan.by_id]
        if strangers:
            warn(f"{results} has {count(len(strangers), 'result')} for no task of the plan: {some(strangers)}")
    return verification


def _judge_range(project: Project, history: History, verification: Verification) -> None:
    rights = Rights(project.plan, project.config)
    changes = history.changes()
    verification.changed = sorted(changes)
    verification.strays = []
    unowned = []
    for path in verification.changed:
        removes_scratch = changes[path].is_deletion and project.config.scratch_root(path)
        if path in (project.plan.path, LOCK_FILE) or removes_scratch:  # a hook writes the lock, not a task
            continue
        if not rights.allow_anyone(path):
            verification.strays.append(path)
        elif not rights.is_owned(path):
            unowned.append(path)
    if unowned:
        verification.notes.append(f"Allowed only since there is no `owns` in {some(rights.roamers)}: {some(unowned)}.")


def _run_checks(project: Project, timeout: float) -> dict[str, Checked]:
    keepers = Keepers(f"GUARD_VERIFY_{os.getpid()}")
    found = {}

    async def work() -> None:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            for task in project.plan.tasks:
                checks = gates.checks_of(task)
                if checks and not keepers.is_stopping:
                    commands = Commands(keepers, project.root, os.path.join(folder, f"{task.index}.log"), timeout)
                    found[str(task.id)] = await commands.check(checks)

    keepers.serve(work)
    if keepers.is_stopping:
        raise KeyboardInterrupt
    return found


def _read_results(path: str) -> Stored | dict[str, Any]:
    """A ledger, or replies by task."""
    try:
        document = _read_json(path)
        if not isinstance(document, dict):
            raise UsageError(f"{path} must be a ledger, or a JSON object that maps task ids to replies")
        if isinstance(document.get("results"), list):
            return Stored.of(document, path)
    except OSError as error:
        raise UsageError(reason(error)) from None
    except ValueError as error:
        raise UsageError(f"{path}: {error}") from None
    return document


def _read_json(path: str) -> object:
    data = read_limited(path, _MAX_SIZE)
    if data is None:
        raise UsageError(f"{path} is larger than the limit of 64 MiB")
    try:
        return parse_reply(data, MAX_DEPTH + 4)  # a ledger has a reply that far down
    except (json.JSONDecodeError, UnicodeDecodeError):
        raise UsageError(jsonfile.complaint(path, data)) from None


def _judge_results(project: Project, replies: Stored | dict[str, Any], checks: dict[str, Checked]) -> Outcome:
    plan = project.plan
    outcome = Outcome(RunReport(plan.options.get("reserveTokens", 0)))
    results: dict[int, Result] = {}
    for index in plan.graph.order:
        task = plan.tasks[index]
        checked = checks.get(str(task.id))
        if isinstance(replies, Stored):
            result, record = _from_ledger(task, replies, project.root, bool(checked))
        else:
            result, record = _from_replies(task, replies, bool(checked))
        if result.is_accepted:
            unmet = unmet_dependency(results[need] for need in plan.graph.needs[index])
            result = result.unless(unmet or missing_evidence(project.root, task.scratch, plan))
        if checked:
            result = result.unless(checked.failure)
        if checked and checked.is_complete:
            record.checks = OBSERVED
        results[index] = result
        outcome.records[result.id] = record
    for index in sorted(results):
        outcome.report.add(results[index])
    return outcome


def _from_replies(task: Task, replies: dict[str, Any], sees_checks: bool) -> Entry:
    task_id = str(task.id)
    record = Record()
    if task_id not in replies:
        return Entry(failure(task_id, task.bound, "there is no result for it"), record)
    result = measure(task_id, task.bound, replies[task_id], check_split=True)
    if result.is_accepted:
        result = gates.judge_claims(task, result, record, sees_checks=sees_checks, sees_review=False)
    return Entry(result, record)


def _from_ledger(task: Task, ledger: Stored, root: str, sees_checks: bool) -> Entry:
    """What the run saw stands, as long as the task and its evidence are those of the run."""
    task_id = str(task.id)
    if task_id not in ledger.rows:
        return _from_replies(task, {}, sees_checks)
    result, record = Entry.from_row(ledger.rows[task_id])
    if result.status == RUNNING:
        return Entry(failure(task_id, task.bound, "the run has not finished it"), record)
    if result.status == PENDING:
        return Entry(Result(task_id, SKIPPED, "the run has not started it"), record)
    if not result.is_accepted:
        return Entry(replace(result, breached=result.usage > task.bound), record)
    if not record.definition:  # release 0.1.0 took the reply's word
        return _from_replies(task, {task_id: {"totalTokens": result.usage, "result": result.result}}, sees_checks)
    return Entry(result.unless(change_since(record, task, root)), record)
