"""Choosing the plans that a run answers for, and running their rules."""

import posixpath
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from guard.config.context import Checked, Context
from guard.core.paths import is_within_any
from guard.core.rule import Problem, Rule, apply, located
from guard.plans.find import changed_links
from guard.plans.model import Claim, Neighbour, Plan
from guard.plans.ownership.patterns import MAX_LENGTH
from guard.plans.reading.discovery import find_plans, other_plans
from guard.plans.rules import advice, budget, form, ownership, tasks
from guard.repo.scope import Scope

_BETWEEN_TASKS = (*tasks.RULES, *ownership.RULES, *budget.RULES, *advice.RULES)
RULES = (*form.RULES, *_BETWEEN_TASKS)


def check(context: Context) -> Checked:
    scope = context.scope
    plans = sorted(find_plans(scope, context.config), key=lambda plan: plan.path)
    shown = partial(context.config.may_show, strict=context.strict)
    if scope.is_whole:
        return Checked(list(check_plans(plans, (), shown)), len(plans))
    own = frozenset(plan.path for plan in plans)
    problems: list[Problem] = []
    if plans:
        problems += check_plans(plans, other_plans(scope.snapshot, context.config, own), shown)
    links = set(changed_links(scope))
    if links:
        for plan in find_plans(Scope(scope.snapshot), context.config, own):
            problems += located(_led_out_by(links, plan), plan.path)
    return Checked(problems, len(plans))


def _led_out_by(links: set[str], plan: Plan) -> Iterator[Problem]:
    for entry in plan.unsafe_entries:
        path = posixpath.normpath(entry.text[:MAX_LENGTH])
        if is_within_any(path, links):
            yield entry.fault


def check_plans(
    plans: Sequence[Plan], others: Sequence[Neighbour] = (), shown: Callable[[Rule], bool] = lambda _: True
) -> Iterator[Problem]:
    """`others` are not checked, but no plan may share a scratch file with them."""
    rules = list(filter(shown, _BETWEEN_TASKS))
    taken: dict[str, str] = {}
    for other in others:
        _note_claims(taken, other.path, other.claims)
    for plan in plans:
        plan.taken = {task.scratch: taken[task.scratch] for task in plan.tasks if task.scratch in taken}
        _note_claims(taken, plan.path, plan.claims)
        yield from located(plan.faults, plan.path)
        yield from apply(rules, plan, plan.path)


def _note_claims(taken: dict[str, str], path: str, claims: list[Claim]) -> None:
    for claim in claims:
        taken.setdefault(claim.scratch, f"{claim.by} of {path}")
