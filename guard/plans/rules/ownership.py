"""The rule that keeps two tasks from writing one file at the same time."""

from collections.abc import Iterator

from guard.core.rule import ERROR, Problem, rule
from guard.core.text import quoted
from guard.plans.model import OwnedEntry, Plan, Task
from guard.plans.ownership.owners import Clash, Owners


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
    in_order = (plan.tasks[index] for index in plan.graph.order)
    tasks = [task for task in in_order if task.owns and not task.is_isolated]
    owners = Owners((task.index, entry.pattern) for task in tasks for entry in task.owns)
    earlier = 0
    for task in tasks:
        rivals = earlier & ~plan.graph.ancestors[task.index]
        earlier |= 1 << task.index
        for entry in task.owns:
            clash = owners.clash(entry.pattern, rivals)
            if clash:
                yield _problem(plan, task, entry, clash)


def _problem(plan: Plan, task: Task, entry: OwnedEntry, clash: Clash) -> Problem:
    other = plan.tasks[clash.task]
    theirs = next(each.node for each in other.owns if each.pattern == clash.pattern)
    message = (
        f"{task.label} owns {quoted(entry.node.text)}, which overlaps {quoted(theirs.text)} "
        f"of {other.label}{plan.where(other.own(theirs))}"
    )
    hint = "Split the paths, make one task depend on the other, or mark one `isolated: true`."
    return plan.problem(ownership, task.own(entry.node), message, hint)


RULES = (ownership,)
