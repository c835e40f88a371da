"""The rule that keeps two tasks from writing one file at the same time."""

from collections.abc import Iterator

from guard.core.nodes import Node
from guard.core.rule import ERROR, Problem, rule
from guard.core.text import quoted
from guard.plans.model import Plan, Task
from guard.plans.ownership.owners import Clash, Owners
from guard.plans.rules import form

_MAX_WASTED = 100_000_000  # a few seconds' work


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
    written = _entries_by_shape(tasks)
    for task, rivals in _with_rivals(plan):
        for entry in task.owns:
            clash = owners.clash(entry.pattern, rivals)
            if clash:
                yield _clash(plan, task, entry.node, plan.tasks[clash.task], written[clash])
            if owners.wasted > _MAX_WASTED:
                yield _past_the_limit(plan, task.own(entry.node))
                return


def _with_rivals(plan: Plan) -> Iterator[tuple[Task, int]]:
    """Each owner in the shared tree, with the earlier ones that it does not wait for, as a set of bits."""
    earlier = 0
    for index, ancestors in plan.graph.with_ancestors():
        task = plan.tasks[index]
        if task.owns and not task.is_isolated:
            yield task, earlier & ~ancestors
            earlier |= 1 << index


def _entries_by_shape(tasks: list[Task]) -> dict[Clash, Node]:
    nodes: dict[Clash, Node] = {}
    for task in tasks:
        for entry in task.owns:
            for shape in entry.pattern.shapes:
                nodes.setdefault(Clash(task.index, shape), entry.node)
    return nodes


def _clash(plan: Plan, task: Task, entry: Node, other: Task, theirs: Node) -> Problem:
    message = (
        f"{task.label} owns {quoted(entry.text)}, which overlaps {quoted(theirs.text)} "
        f"of {other.label}{plan.where(other.own(theirs))}"
    )
    hint = "Split the paths, make one task depend on the other, or mark one `isolated: true`."
    return plan.problem(ownership, task.own(entry), message, hint)


def _past_the_limit(plan: Plan, entry: Node) -> Problem:
    message = f"telling the entries of `owns` apart passes the limit of {_MAX_WASTED:,} comparisons of characters"
    return plan.problem(form.LIMIT, entry, message, "Start or end each pattern with a name of its own.")


RULES = (ownership,)
