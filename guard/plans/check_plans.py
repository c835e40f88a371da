"""Choosing the plans that a run answers for, and running their rules."""

import posixpath
from collections.abc import Iterator, Sequence

from guard.config.context import Checked, Context
from guard.core.rule import Problem, apply, located
from guard.plans.find import changed_links
from guard.plans.model import Plan, ScratchUser
from guard.plans.reading.discovery import find_plans
from guard.plans.rules import advice, budget, form, ownership, tasks
from guard.repo.scope import Scope
from guard.repo.snapshots.snapshot import is_within

_BETWEEN_TASKS = (*tasks.RULES, *ownership.RULES, *budget.RULES, *advice.RULES)
RULES = (*form.RULES, *_BETWEEN_TASKS)


def check(context: Context) -> Checked:
    scope = context.scope
    plans = sorted(find_plans(scope, context.config), key=lambda plan: plan.path)
    links = changed_links(scope)
    if not plans and not links:
        return Checked([])
    others = []
    if not scope.is_whole:
        own = frozenset(plan.path for plan in plans)
        others = list(find_plans(Scope(scope.snapshot), context.config, own))
    problems = list(check_plans(plans, others))
    for plan in others:
        problems += located(_led_out_by(links, plan), plan.path)
    return Checked(problems, len(plans))


def _led_out_by(links: list[str], plan: Plan) -> Iterator[Problem]:
    for entry in plan.unsafe_entries:
        path = posixpath.normpath(entry.text)
        if any(is_within(path, link) for link in links):
            yield entry.fault


def check_plans(plans: Sequence[Plan], others: Sequence[Plan] = ()) -> Iterator[Problem]:
    """`others` are not checked, but no plan may share a scratch file with them."""
    users: dict[str, ScratchUser] = {}
    for plan in others:
        _note_users(users, plan)
    for plan in plans:
        plan.taken = {task.scratch: users[task.scratch] for task in plan.tasks if task.scratch in users}
        _note_users(users, plan)
        yield from located(plan.faults, plan.path)
        yield from apply(_BETWEEN_TASKS, plan, plan.path)


def _note_users(users: dict[str, ScratchUser], plan: Plan) -> None:
    for task in plan.tasks:
        users.setdefault(task.scratch, ScratchUser(plan, task))
