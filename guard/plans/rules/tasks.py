"""Rules without which tasks cannot be scheduled at all."""

from collections.abc import Iterator

from guard.core.rule import ERROR, Problem, apply, rule
from guard.core.text import nearest, quoted
from guard.plans.model import Plan

_MAX_COMPARISONS = 2000  # a guess compares a name with every id, so a large plan gets few


@rule("plan-duplicate-id", ERROR)
def duplicate_id(plan: Plan) -> Iterator[Problem]:
    """Two tasks have the same id.

    Results and dependencies go by id, so one of the two would be lost.
    """
    for task in plan.tasks:
        if not task.id:
            continue
        first = plan.by_id[task.id]
        if first is not task:
            message = f"the id {task.label} is already used{plan.where(first.at('id'))}"
            yield plan.problem(duplicate_id, task.at("id"), message, "Give each task an id of its own.")


@rule("plan-shared-scratch", ERROR)
def shared_scratch(plan: Plan) -> Iterator[Problem]:
    """Two tasks, of one plan or of two, have the same scratch file.

    One would overwrite the other's evidence, or be accepted on it.
    """
    taken = dict(plan.taken)
    for task in plan.tasks:
        if task.scratch in taken:
            message = f"{quoted(task.scratch)} is also the scratch file of {taken[task.scratch]}"
            yield plan.problem(shared_scratch, task.at("scratch"), message, "Give each task a file of its own.")
        elif task.scratch:
            taken[task.scratch] = plan.claim(task).by


@rule("plan-unknown-dependency", ERROR)
def unknown_dependency(plan: Plan) -> Iterator[Problem]:
    """`dependsOn` names a task that is not in this plan.

    Dependencies cannot reach into another plan.
    """
    comparisons = 0
    for task in plan.tasks:
        for name in task.depends_on:
            if name.text in plan.by_id:
                continue
            hint = "Add that task, or remove the dependency."
            if comparisons < _MAX_COMPARISONS:
                comparisons += len(plan.tasks)
                close = nearest(name.text, plan.by_id)
                if close:
                    hint = f"Did you mean {quoted(close)}?"
            yield plan.problem(unknown_dependency, name, f"no task has the id {quoted(name.text)}", hint)


@rule("plan-cycle", ERROR)
def cycle(plan: Plan) -> Iterator[Problem]:
    """Tasks depend on each other in a circle.

    None of them could ever start.
    """
    for members in plan.graph.cycles:
        names = [str(plan.tasks[index].id) for index in (*members, members[0])]
        if len(names) > 30:
            names = [*names[:20], f"({len(names) - 25:,} more)", *names[-5:]]
        message = "these tasks wait for each other: " + " -> ".join(names)
        yield plan.problem(cycle, plan.tasks[members[0]].at("dependsOn"), message, "Remove one of the dependencies.")


@rule("plan-synthesis", ERROR)
def synthesis(plan: Plan) -> Iterator[Problem]:
    """There are two synthesis tasks, or a task depends on the synthesis.

    The synthesis runs last, so nothing can come after it.
    """
    first = next((task for task in plan.tasks if task.is_synthesis), None)
    if not first:
        return
    for task in plan.tasks:
        if task is first:
            continue
        if task.is_synthesis:
            message = f"{first.label}{plan.where(first.at('synthesis'))} is already the synthesis"
            yield plan.problem(synthesis, task.at("synthesis"), message, "Keep `synthesis: true` on one task.")
        elif first.index in plan.graph.needs[task.index]:
            message = f"{task.label} depends on the synthesis {first.label}, which runs last"
            yield plan.problem(synthesis, task.at("dependsOn"), message, "Remove that dependency.")


RULES = (duplicate_id, shared_scratch, unknown_dependency, cycle, synthesis)


def require_valid(plan: Plan) -> None:
    """Raises ValueError for a plan that the scheduler cannot take, whatever a config or a comment says."""
    problems = [*plan.faults, *apply(RULES, plan)]
    errors = [problem.message for problem in problems if problem.rule.severity == ERROR]
    if errors:
        raise ValueError("; ".join(errors[:10]))
