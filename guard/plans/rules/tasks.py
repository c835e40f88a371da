"""Rules between the tasks of a plan."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from guard.core.nodes import LIST
from guard.core.rule import ERROR, WARNING, Problem, apply, rule
from guard.core.text import count, nearest, quoted, some
from guard.plans.ownership.owners import Owners

if TYPE_CHECKING:
    from guard.plans.model import Plan, Task

_MAX_COMPARISONS = 2000  # a guess compares a name with every id, so a large plan gets few


@rule("plan-duplicate-id", ERROR)
def duplicate_id(plan: "Plan") -> Iterator[Problem]:
    """Two tasks have the same id.

    Results and dependencies go by id, so one of the two would be lost.
    """
    for task in plan.tasks:
        if task.id and (first := plan.by_id[task.id]) is not task:
            message = f"the id {task.label} is already used{plan.where(first.at('id'))}"
            yield plan.problem(duplicate_id, task.at("id"), message, "Give each task an id of its own.")


@rule("plan-shared-scratch", ERROR)
def shared_scratch(plan: "Plan") -> Iterator[Problem]:
    """Two tasks, of one plan or of two, have the same scratch file.

    One would overwrite the other's evidence, or be accepted on it.
    """
    users: dict[str, tuple[Plan, Task]] = {}
    for task in plan.tasks:
        other, first = plan.taken.get(task.scratch) or users.setdefault(task.scratch, (plan, task))
        if task.scratch and first is not task:
            where = other.where(first.at("scratch")) + (f" of {other.path}" if other is not plan else "")
            message = f"{quoted(task.scratch)} is also the scratch file of {first.label}{where}"
            yield plan.problem(shared_scratch, task.at("scratch"), message, "Give each task a file of its own.")


@rule("plan-unknown-dependency", ERROR)
def unknown_dependency(plan: "Plan") -> Iterator[Problem]:
    """`dependsOn` names a task that is not in this plan.

    Dependencies cannot reach into another plan.
    """
    unknown = (name for task in plan.tasks for name in task.depends_on if name.text not in plan.by_id)
    for number, name in enumerate(unknown):
        close = nearest(name.text, plan.by_id) if number * len(plan.tasks) < _MAX_COMPARISONS else None
        hint = f"Did you mean {quoted(close)}?" if close else "Add that task, or remove the dependency."
        yield plan.problem(unknown_dependency, name, f"no task has the id {quoted(name.text)}", hint)


@rule("plan-cycle", ERROR)
def cycle(plan: "Plan") -> Iterator[Problem]:
    """Tasks depend on each other in a circle.

    None of them could ever start.
    """
    for members in plan.graph.cycles:
        names = [str(plan.tasks[index].id) for index in (*members, members[0])]
        path = " -> ".join(names if len(names) <= 30 else [*names[:20], f"({len(names) - 25:,} more)", *names[-5:]])
        place = plan.tasks[members[0]].at("dependsOn")
        yield plan.problem(cycle, place, f"these tasks wait for each other: {path}", "Remove one of the dependencies.")


@rule("plan-synthesis", ERROR)
def synthesis(plan: "Plan") -> Iterator[Problem]:
    """There are two synthesis tasks, or a task depends on the synthesis.

    The synthesis runs last, so nothing can come after it.
    """
    if not (first := next((task for task in plan.tasks if task.is_synthesis), None)):
        return
    for task in plan.tasks:
        if task.is_synthesis and task is not first:
            message = f"{first.label}{plan.where(first.at('synthesis'))} is already the synthesis"
            yield plan.problem(synthesis, task.at("synthesis"), message, "Keep `synthesis: true` on one task.")
        elif task is not first and first.index in plan.graph.needs[task.index]:
            message = f"{task.label} depends on the synthesis {first.label}, which runs last"
            yield plan.problem(synthesis, task.at("dependsOn"), message, "Remove that dependency.")


@rule("plan-ownership", ERROR)
def ownership(plan: "Plan") -> Iterator[Problem]:
    """Two tasks own a common path, and nothing keeps them apart.

    They may share one only if one depends on the other, directly or not, or one is `isolated`.

    Bad:

        - {id: auth, owns: [src/]}
        - {id: login, owns: [src/login.py]}

    Good:

        - {id: auth, owns: [src/]}
        - {id: login, owns: [src/login.py], dependsOn: [auth]}
    """
    tasks = [task for index in plan.graph.order if (task := plan.tasks[index]).owns and not task.values.get("isolated")]
    owners = Owners((task.index, pattern) for task in tasks for _, pattern in task.owns)
    earlier = 0
    for task in tasks:
        rivals = earlier & ~plan.graph.ancestors[task.index]
        earlier |= 1 << task.index
        for entry, pattern in task.owns:
            if found := owners.clash(pattern, rivals):
                other = plan.tasks[found[0]]
                theirs = next(node for node, owned in other.owns if owned == found[1])
                message = (
                    f"{task.label} owns {quoted(entry.text)}, which overlaps {quoted(theirs.text)} "
                    f"of {other.label}{plan.where(other.at(theirs))}"
                )
                hint = "Split the paths, make one task depend on the other, or mark one `isolated: true`."
                yield plan.problem(ownership, task.at(entry), message, hint)


@rule("plan-unaffordable", ERROR)
def unaffordable(plan: "Plan") -> Iterator[Problem]:
    """A task can never be paid for.

    Its `upperBound` is more than `capTokens` less `reserveTokens`. The synthesis may use the whole cap.
    """
    for task in plan.tasks if "capTokens" in plan.options else ():
        if task.bound > plan.room(task):
            message = f"{task.label} may use {task.bound:,} tokens, but the cap leaves it {plan.room(task):,}"
            yield plan.problem(
                unaffordable, task.at("upperBound"), message, "Split the task, lower its bound, or raise `capTokens`."
            )


@rule("plan-too-many-tasks", ERROR)
def too_many_tasks(plan: "Plan") -> Iterator[Problem]:
    """There are more tasks than `maxCalls`.

    The last ones would always be skipped.
    """
    if (most := plan.options.get("maxCalls", len(plan.tasks))) < len(plan.tasks):
        message = f"the plan has {count(len(plan.tasks), 'task')}, but `maxCalls` is {most:,}"
        yield plan.problem(too_many_tasks, plan.option_node("maxCalls"), message, "Raise it, or merge tasks.")


@rule("plan-empty", WARNING)
def empty(plan: "Plan") -> Iterator[Problem]:
    """The list of tasks is empty.

    Running the plan does nothing.
    """
    node = plan.root.get("tasks") or plan.root
    if node.kind is LIST and not node.items:
        yield plan.problem(empty, node, "the plan has no tasks", "Add one, or delete the plan.")


@rule("plan-may-pass-cap", WARNING)
def may_pass_cap(plan: "Plan") -> Iterator[Problem]:
    """The bounds add up to more than the cap leaves.

    If early tasks use their whole bounds, later ones are skipped.
    """
    workers = [task for task in plan.tasks if not task.is_synthesis]
    for tasks in (workers, plan.tasks) if "capTokens" in plan.options else ():
        total, room = sum(task.bound for task in tasks), max(map(plan.room, tasks), default=0)
        if total > room and len(tasks) > 1:
            message = f"the bounds add up to {total:,} tokens, but the cap leaves {room:,}, so tasks may be skipped"
            yield plan.problem(
                may_pass_cap, plan.option_node("capTokens"), message, "Raise the cap, or put what matters first."
            )
            return


def _high_stakes(plan: "Plan") -> Iterator["Task"]:
    return (task for task in plan.tasks if task.values.get("highStakes"))


@rule("plan-weak-tier", WARNING)
def weak_tier(plan: "Plan") -> Iterator[Problem]:
    """A high-stakes task is on the `economy` tier.

    That tier is for read-only inventory.
    """
    for task in _high_stakes(plan):
        if task.values.get("tier") == "economy":
            yield plan.problem(
                weak_tier, task.at("tier"), f"{task.label} has high stakes but is on `economy`", "Use `judgment`."
            )


@rule("plan-unverified", WARNING)
def unverified(plan: "Plan") -> Iterator[Problem]:
    """A high-stakes task does not require verification.

    It would be accepted on a review alone, with no check run.
    """
    for task in _high_stakes(plan):
        if task.values.get("requiresVerification") is False:
            message = f"{task.label} has high stakes but needs no verification"
            yield plan.problem(
                unverified, task.at("requiresVerification"), message, "Write `requiresVerification: true`."
            )


@rule("plan-economy-owns", WARNING)
def economy_owns(plan: "Plan") -> Iterator[Problem]:
    """An `economy` task owns files.

    That tier is for read-only inventory, and its findings go into its scratch file.
    """
    for task in plan.tasks:
        if task.owns and task.values.get("tier") == "economy":
            message = f"{task.label} owns files but is on `economy`, which is read-only"
            yield plan.problem(economy_owns, task.at("owns"), message, "Use `construction`, or remove `owns`.")


@rule("plan-run-folders", WARNING)
def run_folders(plan: "Plan") -> Iterator[Problem]:
    """The scratch files of one plan lie in several run folders.

    The ledger goes into the first task's folder, apart from the rest of the evidence.
    """
    folders: dict[str, Task] = {}
    for task in plan.tasks:
        if task.scratch:
            folders.setdefault(task.scratch.split("/")[1], task)
    if len(folders) > 1:
        first, second, *_ = folders
        message = f"the plan uses several run folders: {some(folders)}"
        yield plan.problem(
            run_folders, folders[second].at("scratch"), message, f"Keep all of it in `.frugal-fable/{first}/`."
        )


# What makes tasks invalid for the scheduler. The rest are for `check` and `plan run`.
VALIDITY = (duplicate_id, shared_scratch, unknown_dependency, cycle, synthesis)
RULES = (
    *VALIDITY, ownership, unaffordable, too_many_tasks, empty, may_pass_cap, weak_tier, unverified, economy_owns,
    run_folders,
)  # fmt: skip


def require_valid(plan: "Plan") -> None:
    if faults := [
        problem.message for problem in (*plan.faults, *apply(VALIDITY, plan)) if problem.rule.severity == ERROR
    ]:
        raise ValueError("; ".join(faults[:10]))
