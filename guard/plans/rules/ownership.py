"""The rule that keeps two tasks from writing one file at the same time."""

from collections.abc import Iterator

from guard.core.rule import ERROR, Problem, rule
from guard.core.text import quoted
from guard.plans.model import OwnedEntry, Plan, Task
from guard.plans.ownership.owners import Owners
from guard.plans.ownership.patterns import covers


@rule("plan-ownership", ERROR)
def ownership(plan: Plan) -> Iterator[Problem]:
    """Two tasks own a common path, and nothing keeps them apart.

    They may share one only if one depends on the other, directly or not, or one is `isolated`.

    Bad:

        - {id: auth, owns: [src/]}
        - {id: login, owns: [src/login.py]}

    Good:

        - {id: auth, owns: [src/]}
        - {id: login, owns: [src/login.py], dependsOn: [auth]}
    """
    tasks = [task for task in plan.tasks if not task.is_isolated]
    owners = Owners((task.index, entry.pattern) for task in tasks for entry in task.owns)
    written = {(task.index, entry.pattern): entry for task in tasks for entry in task.owns}
    earlier = 0
    for index, awaited in plan.graph.with_inherited(owners.stakes_of):
        task = plan.tasks[index]
        if task.is_isolated:
            continue
        rivals = earlier & ~awaited
        for entry in task.owns:
            stake = owners.first_overlap(entry.pattern, rivals)
            if stake:
                yield _clash(plan, task, entry, plan.tasks[stake.task], written[stake.task, stake.pattern])
        earlier |= owners.stakes_of(index)


def _clash(plan: Plan, task: Task, entry: OwnedEntry, other: Task, theirs: OwnedEntry) -> Problem:
    message = (
        f"{task.label} owns {quoted(entry.node.text)}, which overlaps {quoted(theirs.node.text)} "
        f"of {other.label}{plan.where(other.own(theirs.node))}"
    )
    hint = "Split the paths, make one task depend on the other, or mark one `isolated: true`."
    for name, glob in ((entry, theirs), (theirs, entry)):
        if _overlaps_only_as_a_folder(name, glob):
            hint += f" If {quoted(name.node.text)} is to be a file, create it: until then it may become a folder."
    return plan.problem(ownership, task.own(entry.node), message, hint)


def _overlaps_only_as_a_folder(name: OwnedEntry, glob: OwnedEntry) -> bool:
    if not name.pattern.is_new or glob.pattern.named:
        return False
    return not any(covers(glob.pattern, path) for path in name.pattern.named)


RULES = (ownership,)
