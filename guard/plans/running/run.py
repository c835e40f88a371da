"""`guard plan run`: the scheduler, with attempts that guard watches and a ledger of them."""

import os
from collections.abc import Callable
from contextlib import suppress

from guard.core.errors import RefusedError, UsageError
from guard.core.text import some
from guard.plans.model import Task
from guard.plans.results import Result, RunReport
from guard.plans.running import recovery
from guard.plans.running.attempt import Attempt
from guard.plans.running.calls.keepers import Keepers, most_at_once
from guard.plans.running.evidence_files import stamp
from guard.plans.running.folder import RunFolder
from guard.plans.running.ledger import FINISHED, INTERRUPTED, Ledger, Stored
from guard.plans.running.means import Means, Workers
from guard.plans.running.notes import what_else_changed
from guard.plans.running.outcome import Outcome
from guard.plans.running.project import Project
from guard.plans.running.record import PENDING, RUNNING, Entry, Row
from guard.plans.running.request import Requests
from guard.plans.running.resume import Inheritance
from guard.plans.running.site import Site
from guard.plans.running.watch import Watch
from guard.plans.scheduler import Scheduler
from guard.repo.runs.worktrees import remove_folder

Progress = Callable[[str], None]  # takes a line of text


def run(project: Project, workers: Workers, progress: Progress, *, resume: bool, overwrite: bool) -> Outcome:
    plan = project.plan
    if not plan.options:
        raise UsageError(f"{plan.path} has no `options`; a run needs capTokens, maxCalls and maxConcurrency")
    if project.repo and project.repo.bare:
        raise UsageError("a run needs a working tree, and there is none here")
    if not plan.tasks:
        return Outcome(RunReport(plan.options.get("reserveTokens", 0)))
    folder = RunFolder(plan, project.root, project.repo)
    folder.claim()
    if not overwrite:
        _spare_evidence(project, folder, resume)
    site = Site(project, folder)
    earlier = recovery.close_earlier(site, resume)
    outcome = _Run(project, site, workers, progress, earlier if resume else None).to_the_end()
    site.worktrees.remove_all()
    remove_folder(folder.state)
    return outcome


def _spare_evidence(project: Project, folder: RunFolder, resume: bool) -> None:
    has_ledger = os.path.exists(folder.file(folder.ledger))
    if resume and has_ledger:
        return
    stamps = {task.scratch: stamp(folder.file(task.scratch)) for task in project.plan.tasks}
    left = [path for path, found in stamps.items() if found and found.size]
    if not left:
        return
    advice = "move it, use another run folder, or pass --overwrite"
    if has_ledger:
        advice = "pass --resume to go on with that run, or --overwrite to start anew"
    raise RefusedError(f"an earlier run left {some(left, 3)}; {advice}")


class _Run:
    def __init__(self, project: Project, site: Site, workers: Workers, progress: Progress, earlier: Stored | None):
        plan = project.plan
        self._site = site
        self._progress = progress
        self._outcome = Outcome(RunReport(plan.options.get("reserveTokens", 0)), ledger=site.folder.ledger)
        self._ledger = self._new_ledger(earlier)
        places = most_at_once(plan.options["maxConcurrency"])
        self._scheduler = Scheduler(plan, self._outcome.report, self._perform, places, self._ended)
        requests = Requests(plan, project.config.models, self._scheduler.ended.__getitem__)
        shared = Watch(site.shared, site.rights, is_shared=True)
        self._means = Means(site, shared, workers, Keepers(site.variable), requests, self._ledger)

    def _new_ledger(self, earlier: Stored | None) -> Ledger:
        outcome = self._outcome
        report = outcome.report
        head: Row = {"version": 1, "plan": self._site.plan.path, "state": RUNNING}
        if earlier:
            spent = earlier.report()
            report.measured = spent.measured
            report.estimated = spent.estimated
            outcome.earlier_tokens = spent.spent
            head["earlierRuns"] = {"measuredTotalTokens": spent.measured, "estimatedChargedTokens": spent.estimated}
        inheritance = Inheritance(self._site, earlier)
        outcome.notes += inheritance.notes
        rows = {}
        for task in self._site.plan.tasks:
            task_id = str(task.id)
            kept = inheritance.kept.get(task.index)
            if kept:
                report.results.append(kept.result)  # its tokens are among those of the earlier runs
                outcome.records[task_id] = kept.record
                rows[task_id] = kept.to_row()
            else:
                record = inheritance.first_record(task)
                outcome.records[task_id] = record
                rows[task_id] = {"id": task_id, "status": PENDING} | record.to_dict()
        return Ledger(self._site.folder, head, rows, report)

    def to_the_end(self) -> Outcome:
        recovery.archive(self._site)
        self._ledger.save(RUNNING)
        keepers = self._means.keepers
        keepers.serve(self._scheduler.run)
        self._outcome.is_interrupted = keepers.is_stopping
        self._ledger.save(INTERRUPTED if keepers.is_stopping else FINISHED)
        self._outcome.notes += what_else_changed(self._site, self._outcome.entries, self._means.shared.unclaimed)
        return self._outcome

    async def _perform(self, task: Task) -> Result:
        self._tell(str(task.id), RUNNING)
        return await Attempt(self._means, task, self._outcome.records[str(task.id)]).run()

    def _ended(self, result: Result) -> None:
        self._ledger.update(Entry(result, self._outcome.records[result.id]).to_row())
        if self._site.plan.by_id[result.id].is_isolated:
            self._site.worktrees.remove(result.id)  # only now, since after a kill its files were the one record
        self._tell(result.id, result.status)

    def _tell(self, task_id: str, status: str) -> None:
        with suppress(OSError):  # the terminal has gone
            self._progress(f"[{len(self._scheduler.ended)}/{len(self._site.plan.tasks)}] {task_id}: {status}")
