"""Choosing the plans that a run answers for, and running their rules."""

import posixpath
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from guard.config import Config
from guard.plans.find import find_plans
from guard.repo.listing import LINK
from guard.repo.scope import Scope
from guard.repo.snapshot import is_within
from guard.rule import Raised, apply

if TYPE_CHECKING:
    from guard.plans.model import Plan, Task


def check(scope: Scope, config: Config) -> tuple[int, list[Raised]]:
    """How many plans were checked, and their problems."""
    plans = sorted(find_plans(scope, config), key=lambda plan: plan.path)
    # A new link can lead an `owns` entry of an untouched plan out of the repository.
    links = [path for path, change in (scope.changes or {}).items() if change.mode == LINK]
    if not plans and not links:
        return 0, []
    own = frozenset(plan.path for plan in plans)
    others = [] if scope.is_whole else list(find_plans(Scope(scope.snapshot), config, own))
    raised = list(check_plans(plans, others))
    for plan in others if links else ():
        from guard.plans.field_rules import owns_path

        for entry, each in zip(plan.unsafe_entries, apply([owns_path], plan, plan.path), strict=True):
            if any(is_within(posixpath.normpath(entry), link) for link in links):
                raised.append(each)
    return len(plans), raised


def check_plans(plans: Sequence["Plan"], others: Sequence["Plan"] = ()) -> Iterator[Raised]:
    from guard.plans.rules import RULES

    users: dict[str, tuple[Plan, Task]] = {task.scratch: (plan, task) for plan in others for task in plan.tasks}
    for plan in plans:
        plan.taken = {task.scratch: users[task.scratch] for task in plan.tasks if task.scratch in users}
        for task in plan.tasks:
            users.setdefault(task.scratch, (plan, task))
        yield from apply(RULES, plan, plan.path)
