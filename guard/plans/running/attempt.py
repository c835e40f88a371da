"""One task of a run, from its call to its verdict."""

import os
import posixpath
from contextlib import suppress
from dataclasses import replace

from guard.core.errors import GuardError, reason
from guard.core.text import some
from guard.plans.model import Task
from guard.plans.results import FAILED, REJECTED, Result
from guard.plans.running import gates, isolation
from guard.plans.running.calls.commands import Adapter, Commands
from guard.plans.running.evidence_files import digest, missing_evidence, stamp
from guard.plans.running.folder import make_run_folder
from guard.plans.running.means import Means
from guard.plans.running.record import OBSERVED, Entry, Record, Row, Underway, definition_of
from guard.plans.running.watch import Step, Visit, Watch
from guard.repo.git import LOCATIONS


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
        self._unspoiled: str | None = None  # the patch as it was before a reviewer edited

    async def run(self) -> Result:
        if self._record.strays:
            return Result(self._result.id, REJECTED, gates.strays_left(self._record))
        try:
            self._begin()
            await self._work()
            if self._is_sound:
                await self._check()
            if self._is_sound:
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
    def _is_sound(self) -> bool:
        """A stray edit rejects it only at the end, when all are known, but spares the steps until then."""
        return self._result.is_accepted and not self._visit.strays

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
            evidence = [dependency["scratch"] for dependency in self._request["dependencies"]]
            tracker = isolation.make_worktree(self._site, task, evidence)
            self._watch = Watch(tracker, self._site.rights, is_shared=False)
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
        underway = Underway(self._task.bound, self._stem, self._visit.first_tree, self._task.is_isolated)
        return underway.to_row(self._result.id, self._record) | {"head": self._site.first_head}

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
        if not checks:
            return
        self._visit.step = Step.CHECKS
        checked = await self._commands.check(checks)
        if checked.is_complete:
            self._record.checks = OBSERVED
        self._reject(checked.failure)
        self._watch.look()

    async def _review(self) -> None:
        if not self._reviewer:
            return
        if self._result.usage == self._task.bound:
            self._reject("nothing is left of its bound for the review")
            return
        request = self._means.requests.for_review(self._task, self._result, self._patch_to_review())
        reviewed = self._folder.read(self._stem + ".patch")
        self._visit.step = Step.REVIEW
        review = await self._commands.call(self._reviewer, "reviewer", request)
        if review.is_accepted:
            self._record.review = OBSERVED
            self._record.review_result = review.result
        self._result = gates.with_review(self._result, review)
        self._watch.look()
        if reviewed and Step.REVIEW in self._visit.strays.values():
            self._unspoiled = self._stem + ".before-review.patch"
            self._folder.write(self._unspoiled, reviewed)

    def _patch_to_review(self) -> str | None:
        """What earlier attempts left in the tree is part of the work."""
        self._save_patch()
        patch = self._record.patch
        if self._record.earlier_patches:
            parts = filter(None, [*self._record.earlier_patches, patch])
            patch = self._stem + ".review.patch"
            self._folder.write(patch, b"".join(self._folder.read(part) or b"" for part in parts))
        if patch and self._task.is_isolated:
            isolation.send(self._site, self._task, patch)
        return patch

    def _save_patch(self) -> None:
        record = self._record
        record.edits = self._visit.edits
        record.patch = self._patch_of(self._watch, ".patch")
        record.is_applied = bool(record.patch) and not self._task.is_isolated

    def _patch_of(self, watch: Watch, suffix: str) -> str | None:
        visit = self._visits[watch]
        return self._site.save_patch(self._stem + suffix, visit.first_tree, watch.tracker.tree, visit.paths_to_patch)

    def _note_shared_tree(self) -> None:
        """What the advice on undoing, and a later attempt, need to know."""
        visit = self._visits[self._means.shared]
        record = self._record
        record.undoable = visit.paths_to_patch
        record.blamed_on_others = set(visit.company)
        record.strays = self._site.shared.contents(visit.strays.keys() & visit.edits)
        if record.strays:
            record.head = self._site.store.head()

    def _end(self) -> None:
        self._save_patch()
        if self._task.is_isolated:
            self._leave_worktree()
        self._note_shared_tree()
        for visit in self._visits.values():
            self._reject(gates.stray_edits(visit))
        if self._unspoiled:
            self._reject(f"the work as it was before the review is in {self._unspoiled}")
        self._reject(self._folder.where_copies_are(self._visits[self._means.shared].strays))
        if self._result.is_accepted:
            self._reject(missing_evidence(self._watch.tracker.root, self._task.scratch, self._site.plan))
        if not self._result.is_accepted:
            return
        self._record.evidence = digest(self._folder.file(self._task.scratch))
        self._folder.copy_evidence(self._task)
        if self._task.is_isolated and self._record.patch:
            self._result = isolation.merge(self._site, Entry(self._result, self._record), self._note_landing)
            if any(posixpath.basename(path) == ".gitignore" for path in self._record.edits):
                self._means.shared.look(after_merge=True)

    def _leave_worktree(self) -> None:
        isolation.bring_back_scratch(self._site, self._task)
        self._means.shared.look()
        self._record.outside_patch = self._patch_of(self._means.shared, ".outside.patch")
        nested = isolation.nested_repositories(self._watch.tracker, self._record.edits)
        if nested:
            self._reject(f"it changed {some(nested)}, a repository of its own, which cannot be brought back")
            self._reject(isolation.set_aside(self._site, self._result.id, self._stem))

    def _note_landing(self, landing: Row) -> None:
        self._means.ledger.update(self._running_row() | {"landing": landing})

    def _give_up(self, error: Exception) -> None:
        """What guard could not see for itself has not passed. The work is kept all the same."""
        self._result = replace(self._result, status=FAILED)
        self._reject(f"guard could not go on with it: {reason(error)}")
        if not self._result.basis:
            return
        with suppress(GuardError, OSError):  # the cause may have passed, as when Ctrl-C has reached git
            self._watch.look()
            self._save_patch()
            self._note_shared_tree()
        if self._task.is_isolated:
            self._reject(isolation.set_aside(self._site, self._result.id, self._stem))
