"""Rules about whether the options leave room for the tasks."""

from collections.abc import Iterator

from guard.core.rule import ERROR, WARNING, Problem, rule
from guard.core.text import count
from guard.plans.model import Plan


@rule("plan-unaffordable", ERROR)
def unaffordable(plan: Plan) -> Iterator[Problem]:
    """A task can never be paid for.

    Its `upperBound` is more than `capTokens` less `reserveTokens`. The synthesis may use the whole cap.
    """
    if "capTokens" not in plan.options:
        return
    for task in plan.tasks:
        if task.bound > plan.room(task):
            message = f"{task.label} may use {task.bound:,} tokens, but the cap leaves it {plan.room(task):,}"
            hint = "Split the task, lower its bound, or raise `capTokens`."
            yield plan.problem(unaffordable, task.at("upperBound"), message, hint)


@rule("plan-too-many-tasks", ERROR)
def too_many_tasks(plan: Plan) -> Iterator[Problem]:
    """There are more tasks than `maxCalls`.

    The last ones would always be skipped.
    """
    most = plan.options.get("maxCalls")
    if most and most < len(plan.tasks):
        message = f"the plan has {count(len(plan.tasks), 'task')}, but `maxCalls` is {most:,}"
        yield plan.problem(too_many_tasks, plan.option_node("maxCalls"), message, "Raise it, or merge tasks.")


@rule("plan-may-pass-cap", WARNING)
def may_pass_cap(plan: Plan) -> Iterator[Problem]:
    """The bounds add up to more than the cap leaves.

    If early tasks use their whole bounds, later ones are skipped.
    """
    if "capTokens" not in plan.options:
        return
    workers = [task for task in plan.tasks if not task.is_synthesis]
    for tasks in (workers, plan.tasks):
        if len(tasks) < 2:
            continue
        total = sum(task.bound for task in tasks)
        room = max(map(plan.room, tasks))
        if total > room:
            message = f"the bounds add up to {total:,} tokens, but the cap leaves {room:,}, so tasks may be skipped"
            hint = "Raise the cap, or put what matters first."
            yield plan.problem(may_pass_cap, plan.option_node("capTokens"), message, hint)
            return


@rule("plan-no-reserve", WARNING, strict_only=True)
def no_reserve(plan: Plan) -> Iterator[Problem]:
    """There is a synthesis, but no tokens are kept back for it.

    It runs last, so it is the first to be skipped when the cap runs short.
    """
    options = plan.root.get("options")
    reserve = options and options.get("reserveTokens")
    if reserve and reserve.value != 0:
        return
    for task in plan.tasks:
        if task.is_synthesis:
            message = f"no tokens are kept back for the synthesis {task.label}"
            hint = "Set `reserveTokens` in `options` to its `upperBound`."
            yield plan.problem(no_reserve, task.at("synthesis"), message, hint)


RULES = (unaffordable, too_many_tasks, may_pass_cap, no_reserve)
