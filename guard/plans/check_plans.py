"""Choosing the plans that a run answers for, and running their rules."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from guard.config.context import Checked, Context
from guard.core.rule import Problem, Rule, apply, located
from guard.core.text import encode
from guard.plans.find import changes_a_link, naming_what_is_gone
from guard.plans.model import Claim, Neighbour, Plan
from guard.plans.reading.discovery import find_plans, load, other_plans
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
    for plan in find_plans(_at_stake(context), context.config, own):
        problems += _brought_by_the_change(scope, plan, shown)
    return Checked(problems, len(plans))


def _at_stake(context: Context) -> Scope:
    """Where a change may break a plan without touching it."""
    if changes_a_link(context.scope):
        return Scope(context.snapshot)
    return Scope(context.snapshot, context.shared(naming_what_is_gone))


def _brought_by_the_change(scope: Scope, plan: Plan, shown: Callable[[Rule], bool]) -> list[Problem]:
    """The problems of an untouched plan that it did not have among the earlier files."""
    problems = list(check_plans([plan], (), shown))
    if not problems or not plan.source:
        return []
    earlier = load(scope.earlier, plan.path, encode(plan.source.text))
    old = {(each.rule, each.line, each.column) for each in check_plans([earlier], (), shown)}
    return [each for each in problems if (each.rule, each.line, each.column) not in old]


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
