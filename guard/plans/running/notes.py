"""What a person should know at the end of a run, although it rejects no further task."""

import os
from collections.abc import Iterable, Iterator

from guard.core.text import some
from guard.plans.running.evidence_files import digest
from guard.plans.running.record import Entry
from guard.plans.running.site import Site


def what_else_changed(site: Site, entries: list[Entry], unclaimed: Iterable[str]) -> Iterator[str]:
    left = sorted(path for path in unclaimed if os.path.lexists(site.folder.file(path)))
    if left:
        yield f"Changed by checks or from outside, and in no patch: {some(left)}."
    spoiled = list(_with_changed_evidence(site, entries))
    if spoiled:
        yield f"The evidence of {some(spoiled)} has changed since it was accepted."
    undone = list(_with_undone_edits(site, entries))
    if undone:
        yield f"The edits of {some(undone)} have been undone since they were accepted."
    if site.store.users_state() != site.users_first_state:
        yield "The index, a branch or the stash changed during the run, and not by guard. See `git reflog --all`."


def _with_changed_evidence(site: Site, entries: list[Entry]) -> Iterator[str]:
    for result, record in entries:
        evidence = site.folder.file(site.plan.by_id[result.id].scratch)
        if result.is_accepted and digest(evidence) != record.evidence:
            yield result.id


def _with_undone_edits(site: Site, entries: list[Entry]) -> Iterator[str]:
    """By someone between two runs, or by a task that was rejected for it."""
    disturbed = {path for result, record in entries if not result.is_accepted for path in record.edits}
    for result, record in entries:
        is_at_risk = record.is_kept or not disturbed.isdisjoint(record.edits)
        if result.is_accepted and record.patch and is_at_risk and site.is_undone(record.patch):
            yield result.id
