"""A run or a verification in words: what became of each task, and what to do next."""

import os
import re
from collections.abc import Iterator

from guard.core.text import count, one_line, shell_word, shorten, some
from guard.plans.results import MEASURED, SKIPPED, summary_of
from guard.plans.running.gates import some_paths
from guard.plans.running.outcome import Outcome
from guard.plans.running.project import Project
from guard.plans.running.record import CLAIMED, NONE, Entry, Record
from guard.plans.running.verify import Verification

_LABELS = 10  # columns


def run_as_text(project: Project, outcome: Outcome) -> Iterator[str]:
    yield from _Tasks(project).lines(outcome)
    yield from _totals(project, outcome)
    yield from outcome.notes
    if outcome.ledger and not outcome.report.all_accepted:
        yield "Next: undo what you do not want, mend the cause, and run this again with --resume."


def verification_as_text(project: Project, verification: Verification) -> Iterator[str]:
    if verification.outcome:
        yield from run_as_text(project, verification.outcome)
    elif verification.checks is not None:
        failures = {task_id: each.failure for task_id, each in verification.checks.items() if each.failure}
        for task_id, failure in failures.items():
            yield task_id
            yield from _labelled("why", failure)
        passed = len(verification.checks) - len(failures)
        yield f"{passed:,} of {count(len(verification.checks), 'task')} with checks passed them."
    if verification.changed is not None:
        changed = count(len(verification.changed), "changed path")
        for path in verification.strays or ():
            yield f"{path}: no task may edit this"
        if verification.strays:
            yield f"Outside the plan: {len(verification.strays):,} of {changed}. Revert each, or have a task own it."
        else:
            yield f"{changed} in the range, and none outside the plan."
    yield from verification.notes


class _Tasks:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._undone: set[str] = set()  # by a command that has been shown
        self._git = "git"
        if os.path.realpath(".") != os.path.realpath(project.root):  # from a subfolder, `git apply` skips the rest
            self._git = f"git -C {shell_word(project.root)}"

    def lines(self, outcome: Outcome) -> Iterator[str]:
        width = max((len(result.id) for result in outcome.report.results), default=0)
        for entry in outcome.entries:
            result = entry.result
            start = f"{result.id:{width}}  {result.status:8}"
            if result.status == SKIPPED:
                yield f"{start}  {result.reason}"
                continue
            yield f"{start}  {_cost(entry)}"
            for label, text in self._details(entry).items():
                yield from _labelled(label, text)

    def _details(self, entry: Entry) -> dict[str, str | None]:
        result, record = entry
        details = {
            "why": result.reason,
            "summary": _summary(result.result),
            "evidence": self._evidence(result.id),
            "edits": some_paths(record.edits),
            "proof": _proof(record),
        }
        if record.earlier_patches:
            details["earlier"] = f"also in the tree, from an earlier attempt: {some(record.earlier_patches)}"
        if result.is_accepted:
            return details
        details["output"] = record.log
        if record.patch and record.is_applied:
            details["to undo"] = self._undo(record, record.patch)
        elif record.patch:
            details["to apply"] = f"{self._git} apply --reject {shell_word(record.patch)}"
        if record.outside_patch:
            details["to undo"] = self._undo(record, record.outside_patch)
        return details

    def _evidence(self, task_id: str) -> str | None:
        scratch = self._project.plan.by_id[task_id].scratch
        if os.path.isfile(os.path.join(self._project.root, scratch)):
            return scratch
        return None

    def _undo(self, record: Record, patch: str) -> str | None:
        """An edit that is blamed on two tasks is in both patches, and can be undone only once."""
        shared = record.blamed_on_others.intersection(record.undoable)
        twice = sorted(shared & self._undone)
        self._undone |= shared
        if twice and twice == record.undoable:
            return None
        skipped = [shell_word("--exclude=" + re.sub(r"[*?[\\]", r"\\\g<0>", path)) for path in twice]
        return " ".join([self._git, "apply", "-R", *skipped, shell_word(patch)])


def _labelled(label: str, text: str | None) -> Iterator[str]:
    if not text:
        return
    for line in text.split("\n"):
        yield f"  {label:{_LABELS}}{line}"
        label = ""


def _cost(entry: Entry) -> str:
    result = entry.result
    if not result.basis:
        return "not charged"
    if entry.record.is_kept:
        return "kept from an earlier run"
    if result.basis == MEASURED:
        return count(result.usage, "token")
    return f"{count(result.usage, 'token')}, as an estimate"


def _summary(result: object) -> str:
    return shorten(one_line(summary_of(result) or ""), 300)


def _proof(record: Record) -> str:
    parts = []
    for gate, proof in (("checks", record.checks), ("review", record.review)):
        if proof == CLAIMED:
            parts.append(f"{gate} only claimed by the worker")
        elif proof != NONE:
            parts.append(f"{gate} observed by guard")
    return "; ".join(parts)


def _totals(project: Project, outcome: Outcome) -> Iterator[str]:
    report = outcome.report
    accepted = sum(result.is_accepted for result in report.results)
    yield f"{accepted:,} of {count(len(report.results), 'task')} accepted."
    line = f"Tokens: {report.measured:,} measured and {report.estimated:,} estimated"
    if outcome.earlier_tokens:
        line += f" ({outcome.earlier_tokens:,} of them in earlier runs)"
    if project.plan.options:
        line += f", against an admission limit of {project.plan.options['capTokens']:,}"
    yield line + "."
    if report.usage_detail:
        parts = ", ".join(f"{number:,} {part}" for part, number in report.usage_detail.items())
        yield f"As the adapter splits them: {parts}."
