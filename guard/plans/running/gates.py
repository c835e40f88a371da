"""The gates of a task, where guard may have seen for itself what a reply only claims."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace

from guard.core.text import one_line, printable, shorten, some
from guard.plans.evidence import gate_failure
from guard.plans.model import Task
from guard.plans.results import ESTIMATED, MEASURED, Result, summary_of
from guard.plans.running.record import Record, claim
from guard.plans.running.watch import Step, Visit

_CULPRITS = {
    Step.WORK: "it edited {paths}, which it may not",
    Step.CHECKS: "its checks edited {paths}, which it may not",
    Step.REVIEW: "its reviewer edited {paths}, and may edit nothing",
    Step.AWAY: "{paths} changed in the shared tree while it ran",
}


def some_paths(paths: Iterable[str]) -> str:
    """On one line, whatever a worker has named its files."""
    return printable(some(sorted(paths), 10))


def checks_of(task: Task) -> list[str]:
    return [node.text for node in task.values.get("checks", [])]


def judge_claims(task: Task, result: Result, record: Record, *, sees_checks: bool, sees_review: bool) -> Result:
    """Takes the reply's word for each gate that guard does not try itself, and notes it as a claim."""
    gates = dict(task.values)
    if sees_checks:
        gates["requiresVerification"] = False
    else:
        record.checks = claim(task, "requiresVerification", result.result, "verifyPassed")
    if sees_review:
        gates["highStakes"] = False
    else:
        record.review = claim(task, "highStakes", result.result, "reviewPassed")
    return result.unless(gate_failure(gates, result.result))


def with_review(work: Result, review: Result) -> Result:
    """The review's tokens are the task's, and only its `reviewPassed` counts."""
    both = replace(
        work,
        status=review.status,
        reason=review.reason,
        usage=work.usage + review.usage,
        basis=ESTIMATED if review.basis == ESTIMATED else MEASURED,
        usage_detail=dict(Counter(work.usage_detail) + Counter(review.usage_detail)),
        breached=review.breached,
    )
    if not review.is_accepted:
        return replace(both, reason=f"its review failed: {review.reason}")
    if isinstance(review.result, Mapping) and review.result.get("reviewPassed") is True:
        return both
    objection = summary_of(review.result) or "reviewPassed is not true"
    return both.unless(f"the reviewer did not pass it: {shorten(one_line(objection), 1000)}")


def stray_edits(visit: Visit) -> str | None:
    """Why the task's edits reject it, if they do."""
    by_step = defaultdict(list)
    company: set[str] = set()
    for path, step in visit.strays.items():
        by_step[step].append(path)
        company.update(visit.company.get(path, ()))
    lines = [_CULPRITS[step].format(paths=some_paths(paths)) for step, paths in by_step.items()]
    if company:
        lines.append(f"that can also have been {some(sorted(company))}, running at the time")
    return "\n".join(lines) or None


def strays_left(record: Record) -> str:
    """Why a task is not called again. To the new call those edits would be none, and it would pass."""
    return (
        f"an earlier attempt made a stray edit, which is still in the tree: {some_paths(record.strays)}\n"
        "undo it or, if it is wanted, commit it or add it to the task's `owns`"
    )
