"""Warnings about a plan that can run, but perhaps not as its author means it to."""

from collections.abc import Iterator

from guard.core.nodes import LIST
from guard.core.rule import WARNING, Problem, rule
from guard.core.text import some
from guard.plans.model import Plan, Task


@rule("plan-empty", WARNING)
def empty(plan: Plan) -> Iterator[Problem]:
    """The list of tasks is empty.

    Running the plan does nothing.
    """
    node = plan.root.get("tasks") or plan.root
    if node.kind is LIST and not node.items:
        yield plan.problem(empty, node, "the plan has no tasks", "Add one, or delete the plan.")


@rule("plan-weak-tier", WARNING)
def weak_tier(plan: Plan) -> Iterator[Problem]:
    """A high-stakes task is on the `economy` tier.

    That tier is for read-only inventory.
    """
    for task in plan.tasks:
        if task.values.get("highStakes") and task.tier == "economy":
            message = f"{task.label} has high stakes but is on `economy`"
            yield plan.problem(weak_tier, task.at("tier"), message, "Use `judgment`.")


@rule("plan-unverified", WARNING)
def unverified(plan: Plan) -> Iterator[Problem]:
    """A high-stakes task does not require verification.

    It would be accepted on a review alone, with no check run.
    """
    for task in plan.tasks:
        if task.values.get("highStakes") and task.values.get("requiresVerification") is False:
            message = f"{task.label} has high stakes but needs no verification"
            hint = "Write `requiresVerification: true`."
            yield plan.problem(unverified, task.at("requiresVerification"), message, hint)


@rule("plan-economy-owns", WARNING)
def economy_owns(plan: Plan) -> Iterator[Problem]:
    """An `economy` task owns files.

    That tier is for read-only inventory, and its findings go into its scratch file.
    """
    for task in plan.tasks:
        if task.owns and task.tier == "economy":
            message = f"{task.label} owns files but is on `economy`, which is read-only"
            yield plan.problem(economy_owns, task.at("owns"), message, "Use `construction`, or remove `owns`.")


@rule("plan-run-folders", WARNING)
def run_folders(plan: Plan) -> Iterator[Problem]:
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
        hint = f"Keep all of it in `.frugal-fable/{first}/`."
        yield plan.problem(run_folders, folders[second].at("scratch"), message, hint)


@rule("plan-no-checks", WARNING, strict_only=True)
def no_checks(plan: Plan) -> Iterator[Problem]:
    """A task requires verification, but has no `checks`.

    guard then has nothing to run, and must take the worker's word that the work was verified.

    Bad:

        requiresVerification: true

    Good:

        requiresVerification: true
        checks: [pytest tests/auth]
    """
    for task in plan.tasks:
        checks = task.node.get("checks")
        is_empty = not checks or checks.plain() == []
        if is_empty and task.values.get("requiresVerification"):
            message = f"{task.label} requires verification but has no `checks`, so its worker's word would count"
            hint = "Add `checks`, with a command that fails if the work is wrong."
            yield plan.problem(no_checks, task.at("requiresVerification"), message, hint)


@rule("plan-no-owns", WARNING, strict_only=True)
def no_owns(plan: Plan) -> Iterator[Problem]:
    """A task above `economy` does not say what it owns.

    It may then edit every file that no other task owns. `owns: []` says that it edits nothing.
    """
    for task in plan.tasks:
        if task.tier not in (None, "economy") and not task.node.get("owns"):
            message = f"{task.label} has no `owns`, so it may edit all that no other task owns"
            hint = "List its paths in `owns`, or write `owns: []` if it edits nothing."
            yield plan.problem(no_owns, task.at("tier"), message, hint)


RULES = (empty, weak_tier, unverified, economy_owns, run_folders, no_checks, no_owns)
