"""What a run takes over from the one before it."""

import os
from dataclasses import replace

from guard.core.errors import RefusedError
from guard.plans.model import Task
from guard.plans.running.evidence_files import digest
from guard.plans.running.ledger import Stored
from guard.plans.running.record import Entry, Record, definition_of
from guard.plans.running.site import Site
from guard.plans.scheduler import awaited_by


class Inheritance:
    """Without an earlier ledger, there is nothing."""

    def __init__(self, site: Site, earlier: Stored | None) -> None:
        self._site = site
        self._earlier: dict[str, Entry] = {}
        if earlier:
            self._earlier = {task_id: Entry.from_row(row) for task_id, row in earlier.rows.items()}
            self._refuse_another_plan(earlier)
        self._settled = self._settled_strays()
        self.kept: dict[int, Entry] = {}
        tasks = [site.plan.tasks[index] for index in site.plan.graph.order]
        for task in sorted(tasks, key=lambda task: task.is_synthesis):
            self._keep_if_unchanged(task)

    @property
    def notes(self) -> list[str]:
        if any(result.is_accepted and not record.definition for result, record in self._earlier.values()):
            return ["Release 0.1.0 made the earlier run and did not record what it accepted, so no task was kept."]
        return []

    def first_record(self, task: Task) -> Record:
        """For a task that runs again. What its earlier attempts did to the shared tree may still be there."""
        entry = self._earlier.get(str(task.id))
        if not entry:
            return Record()
        patches = list(entry.record.earlier_patches)
        if entry.record.patch and entry.record.is_applied:
            patches.append(entry.record.patch)
        if entry.record.outside_patch:
            patches.append(entry.record.outside_patch)
        record = Record(earlier_patches=[patch for patch in patches if not self._site.is_undone(patch)])
        record.strays = {path: held for path, held in entry.record.strays.items() if (path, held) not in self._settled}
        if record.strays:
            record.head = entry.record.head
        return record

    def _settled_strays(self) -> set[tuple[str, str]]:
        """Stray edits that have been changed or committed since, or that one of the tasks blamed may now make."""
        site = self._site
        blamed = {task_id: record for task_id, (_, record) in self._earlier.items() if record.strays}
        now = site.shared.contents(path for record in blamed.values() for path in record.strays)
        committed = {head: site.store.committed_since(head) for head in {record.head for record in blamed.values()}}
        settled = set()
        for task_id, record in blamed.items():
            task = site.plan.by_id.get(task_id)
            for path, held in record.strays.items():
                if now[path] != held or path in committed[record.head] or (task and site.rights.allow(task, path)):
                    settled.add((path, held))
        return settled

    def _refuse_another_plan(self, earlier: Stored) -> None:
        plan = self._site.plan
        if earlier.head.get("plan") != plan.path and plan.by_id.keys().isdisjoint(earlier.rows):
            raise RefusedError(
                f"{self._site.folder.ledger} is that of {earlier.head.get('plan')}; give this plan its own run folder"
            )

    def _keep_if_unchanged(self, task: Task) -> None:
        entry = self._earlier.get(str(task.id))
        if not entry or not entry.result.is_accepted:
            return
        if task.is_synthesis and self._earlier.keys() != self._site.plan.by_id.keys():  # it depends on all tasks
            return
        if not all(need in self.kept for need in awaited_by(self._site.plan, task)):
            return
        if not change_since(entry.record, task, self._site.folder.root):
            self.kept[task.index] = Entry(entry.result, replace(entry.record, is_kept=True))


def change_since(record: Record, task: Task, root: str) -> str | None:
    """Why a record no longer speaks for the task, if it does not."""
    if record.definition != definition_of(task):
        return "its definition has changed since it ran"
    if record.evidence != digest(os.path.join(root, task.scratch)):
        return "its evidence has changed since it was accepted"
    return None
