"""One task of a run, from its call to its verdict."""

import os
import posixpath
from dataclasses import replace
from typing import NamedTuple

from guard.core.errors import GuardError, reason
from guard.core.text import some
from guard.plans.model import Task
from guard.plans.results import FAILED, Result
from guard.plans.running import gates, isolation
from guard.plans.running.calls.commands import Adapter, Commands
from guard.plans.running.calls.keepers import Keepers
from guard.plans.running.evidence_files import digest, missing_evidence, stamp
from guard.plans.running.folder import make_run_folder
from guard.plans.running.ledger import RUNNING, Ledger
from guard.plans.running.record import OBSERVED, Entry, Record, Row, definition_of
from guard.plans.running.request import Requests
from guard.plans.running.site import Site
from guard.plans.running.watch import Step, Visit, Watch
from guard.repo.git import LOCATIONS
from guard.repo.listing import SUBMODULE
from guard.repo.runs import merging


class Workers(NamedTuple):
    adapter: Adapter
    reviewer: Adapter | None
    timeout: float  # seconds for each call and each check


class Means(NamedTuple):
    """What the attempts of one run share."""

    site: Site
    shared: Watch
    workers: Workers
    keepers: Keepers
    requests: Requests
    ledger: Ledger


class Attempt:
    """Fills in `record`. Git's work is not awaited, so nothing else happens in guard between a look and its use."""

    def __init__(self, means: Means, task: Task, record: Record) -> None:
        self._means = means
        self._site = means.site
        self._folder = means.site.folder
        self._task = task
        self._record = record
        self._stem = self._folder.new_attempt(task)
        self._watch = means.shared  # of the task's own tree
        self._visits: dict[Watch, Visit] = {}
        self._result = Result(str(task.id), FAILED)

    async def run(self) -> Result:
        try:
            self._begin()
            await self._work()
            if self._result.is_accepted:
                await self._check()
            if self._result.is_accepted:
                await self._review()
            self._end()
        except (GuardError, OSError) as error:
            self._give_up(error)
        finally:
            for watch, visit in self._visits.items():
                watch.leave(visit)
        return self._result

    @property
    def _visit(self) -> Visit:
        return self._visits[self._watch]

    @property
    def _evidence(self) -> str:
        return os.path.join(self._watch.tracker.root, self._task.scratch)

    @property
    def _reviewer(self) -> Adapter | None:
        if not self._task.values["highStakes"]:
            return None
        return self._means.workers.reviewer

    def _reject(self, refusal: str | None) -> None:
        self._result = self._result.unless(refusal)

    def _begin(self) -> None:
        task = self._task
        shared = self._means.shared
        self._request = self._means.requests.for_work(task)
        make_run_folder(self._folder.root, posixpath.dirname(task.scratch))
        if task.is_isolated:
            shared.look()
            tracker = self._site.worktrees.add(str(task.id), shared.tracker)
            make_run_folder(tracker.root, posixpath.dirname(task.scratch))
            isolation.send(self._site, tracker.root, (each["scratch"] for each in self._request["dependencies"]))
            self._watch = Watch(tracker, self._site.rights)
        self._visits[self._watch] = self._watch.enter(task, Step.WORK)
        if task.is_isolated:
            self._visits[shared] = shared.enter(task, Step.AWAY)
        self._record.log = self._stem + ".log"
        self._record.definition = definition_of(task)
        self._commands = Commands(
            self._means.keepers,
            self._watch.tracker.root,
            self._folder.file(self._record.log),
            self._means.workers.timeout,
            unset=LOCATIONS if task.is_isolated else (),
        )
        self._means.ledger.update(self._running_row(), at_once=True)

    def _running_row(self) -> Row:
        """With all that a later run needs to salvage the work."""
        return {
            "id": self._task.id,
            "status": RUNNING,
            "reservedTokens": self._task.bound,
            "log": self._record.log,
            "earlierPatches": self._record.earlier_patches,
            "isolated": self._task.is_isolated,
            "firstTree": self._visit.first_tree,
        }

    async def _work(self) -> None:
        before = stamp(self._evidence)
        self._result = await self._commands.call(self._means.workers.adapter, "adapter", self._request)
        if self._result.is_accepted:
            self._result = gates.judge_claims(
                self._task,
                self._result,
                self._record,
                sees_checks=bool(gates.checks_of(self._task)),
                sees_review=bool(self._reviewer),
            )
        if self._result.is_accepted:
            self._reject(missing_evidence(self._watch.tracker.root, self._task.scratch, self._site.plan))
        if self._result.is_accepted and stamp(self._evidence) == before:
            self._reject("its scratch file was not written by this call")
        self._watch.look()

    async def _check(self) -> None:
        checks = gates.checks_of(self._task)
        if not checks or self._visit.strays:
            return
        self._visit.step = Step.CHECKS
        checked = await self._commands.check(checks)
        if checked.is_complete:
            self._record.checks = OBSERVED
        self._reject(checked.failure)
        self._watch.look()

    async def _review(self) -> None:
        if not self._reviewer or self._visit.strays:
            return
        if self._result.usage == self._task.bound:
            self._reject("nothing is left of its bound for the review")
            return
        request = self._means.requests.for_review(self._task, self._result, self._patch_to_review())
        self._visit.step = Step.REVIEW
        review = await self._commands.call(self._reviewer, "reviewer", request)
        if review.is_accepted:
            self._record.review = OBSERVED
            self._record.review_result = review.result
        self._result = gates.with_review(self._result, review)
        self._watch.look()

    def _patch_to_review(self) -> str | None:
        """What earlier attempts left in the tree is part of the work."""
        self._save_patch()
        patch = self._record.patch
        if self._record.earlier_patches:
            parts = filter(None, [*self._record.earlier_patches, patch])
            patch = self._stem + ".review.patch"
            self._folder.write(patch, b"".join(self._folder.read(part) or b"" for part in parts))
        if patch and self._task.is_isolated:
            isolation.send(self._site, self._watch.tracker.root, [patch])
        return patch

    def _save_patch(self) -> None:
        visit = self._visit
        record = self._record
        record.edits = visit.edits
        record.shared_edits = [path for path in record.edits if path in visit.company]
        record.patch = self._site.save_patch(
            self._stem + ".patch", visit.first_tree, self._watch.tracker.tree, visit.edits
        )
        record.is_applied = bool(record.patch) and not self._task.is_isolated

    def _end(self) -> None:
        self._save_patch()
        if self._task.is_isolated:
            isolation.bring_back_evidence(self._site, self._task)
            self._means.shared.look()
            self._keep_nested_repositories()
        for visit in self._visits.values():
            self._reject(gates.stray_edits(visit))
        self._reject(self._lost_evidence())
        if self._result.is_accepted:
            self._keep_evidence()
        if self._result.is_accepted and self._task.is_isolated and self._record.patch:
            self._land(self._record.patch)

    def _lost_evidence(self) -> str | None:
        """How to put back the evidence of other tasks."""
        rights = self._site.rights
        victims = [rights.evidence[path] for path in self._visits[self._means.shared].strays if path in rights.evidence]
        copies = [self._folder.copy_of_evidence(victim) for victim in victims]
        copies = [copy for copy in copies if os.path.isfile(self._folder.file(copy))]
        if not copies:
            return None
        return f"the evidence as it was accepted is in {some(copies)}"

    def _keep_evidence(self) -> None:
        self._reject(missing_evidence(self._folder.root, self._task.scratch, self._site.plan))
        if self._result.is_accepted:
            self._record.evidence = digest(self._folder.file(self._task.scratch))
            self._folder.write(self._folder.copy_of_evidence(self._task), self._folder.read(self._task.scratch) or b"")

    def _keep_nested_repositories(self) -> None:
        """A patch has only the commit of such a folder, and none of its files."""
        changes = self._site.store.changes(self._visit.first_tree, self._watch.tracker.tree)
        nested = [change.path for change in changes if change.mode == SUBMODULE and change.path in self._record.edits]
        if nested:
            self._reject(f"it changed {some(nested)}, a repository of its own, which cannot be brought back")
            self._reject(isolation.set_aside(self._site, self._result.id, self._stem))

    def _land(self, patch: str) -> None:
        shared = self._site.shared
        try:
            merged = merging.merged(shared, self._folder.read(patch) or b"")
        except merging.ConflictError as conflict:
            self._reject(isolation.no_longer_merge(conflict))
            return
        entry = Entry(self._result, self._record)
        landing = {"before": shared.tree, "after": merged, "result": entry.to_row()}
        self._means.ledger.update(self._running_row() | {"landing": landing})
        self._result = isolation.land(self._site, entry, shared.tree, merged)

    def _give_up(self, error: Exception) -> None:
        """What guard could not see for itself has not passed."""
        self._result = replace(self._result, status=FAILED)
        self._reject(f"guard could not go on with it: {reason(error)}")
        if self._task.is_isolated and self._result.basis and not self._record.patch:
            self._reject(isolation.set_aside(self._site, self._result.id, self._stem))
