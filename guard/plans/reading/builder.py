"""From a tree of data to a plan, noting each field that is absent or of the wrong form."""

from functools import cache, partial
from typing import Any

from guard.core.nodes import INTEGER, LIST, MAPPING, STRING, Node
from guard.core.rule import Rule
from guard.core.text import quoted
from guard.plans.fields import OPTIONS, PLAN, TASK, Field, Mend, Type
from guard.plans.model import OwnedEntry, Plan, Task
from guard.plans.ownership.layout import Layout
from guard.plans.ownership.patterns import EntryError, read_entry
from guard.plans.reading.keys import StrayKey, stray_keys
from guard.plans.reading.mending import Mender
from guard.plans.rules import form

_SCHEMA_TYPES = {STRING: "string", INTEGER: "integer"}


def plan_from_data(data: object, layout: Layout | None = None) -> Plan:
    """A plan that comes as plain Python data, and so has no file and no places."""
    plan = Plan()
    Builder(plan, layout).build(Node.of(data))
    return plan


class Builder:
    """Fills one plan."""

    def __init__(self, plan: Plan, layout: Layout | None = None) -> None:
        self._plan = plan
        self._mender = plan.source and Mender(plan.source)
        self._read_entry = cache(partial(read_entry, layout=layout))  # many tasks may own the same

    def build(self, root: Node) -> None:
        self._plan.root = root
        for node in self._top_level(root):
            if node.kind is MAPPING:
                self._task(node)
            else:
                mend = Mend("Give it `id`, `tier` and the rest.")
                self._fault(form.SHAPE, node, f"this task is {node.describe()}", mend)

    def _top_level(self, root: Node) -> list[Node]:
        """Reads what stands around the tasks, and returns them."""
        if root.kind is LIST:
            return root.items
        if root.kind is not MAPPING:
            mend = Mend("Write `tasks:` and a list of tasks below it.")
            self._fault(form.SHAPE, root, f"the plan is {root.describe()}", mend)
            return []
        values = self._fields(root, PLAN, "the plan")
        options = root.get("options")
        if options and "options" in values:
            self._options(options)
        return list(values.get("tasks", []))

    def _options(self, node: Node) -> None:
        options = self._fields(node, OPTIONS, "`options`")
        self._plan.options = options
        cap = options.get("capTokens")
        if cap and options.get("reserveTokens", 0) >= cap:
            del options["reserveTokens"]
            message = f"`reserveTokens` must be below `capTokens` ({cap:,})"
            mend = Mend("Lower the reserve, or raise the cap.")
            self._fault(form.NUMBER, self._plan.option_node("reserveTokens"), message, mend)

    def _task(self, node: Node) -> None:
        label = "this task"
        name = node.get("id")
        if name and name.text:
            label = f"task {quoted(name.text)}"
        task = Task(len(self._plan.tasks), node, self._fields(node, TASK, label))
        self._plan.tasks.append(task)
        for entry in task.values.get("owns", ()):
            self._own(task, entry)

    def _own(self, task: Task, entry: Node) -> None:
        try:
            task.owns.append(OwnedEntry(entry, self._read_entry(entry.text)))
        except EntryError as error:
            self._fault(form.OWNS_PATH, entry, f"the owned path {quoted(entry.text)} {error}", Mend(error.hint))

    def _fields(self, node: Node, fields: dict[str, Field], label: str) -> dict[str, Any]:
        """The valid values of a mapping. That of a list of texts is the nodes of its valid items."""
        values = {}
        for name, field in fields.items():
            value = node.get(name)
            if value and self._accepts(f"`{name}`", field.type, value, field.rule):
                values[name] = self._value(name, field, value)
            elif not value and field.required:
                mend = Mend(f"Add `{name}`: {field.type.expected}. It has no default.")
                self._fault(field.rule, node, f"{label} has no `{name}`", mend)
        for stray in stray_keys(node, fields):
            self._stray(stray)
        return values

    def _value(self, name: str, field: Field, node: Node) -> Any:
        wanted = field.type.item
        if not wanted:
            return node.value
        subject = f"each entry of `{name}`"
        return [item for item in node.items if self._accepts(subject, wanted, item, field.rule)]

    def _accepts(self, subject: str, wanted: Type, node: Node, rule: Rule) -> bool:
        if not wanted.accepts(node):
            self._fault(rule, node, _mismatch(subject, wanted, node), wanted.mend(node))
            return False
        if node.yaml_11:
            self._fault(form.SPELLING, node, _readings(node), wanted.mend(node))
            return node.kind is STRING  # text is the same letters in either reading, while a number may differ
        return True

    def _stray(self, stray: StrayKey) -> None:
        self._fault(stray.rule, stray.key, stray.message, stray.mend)
        for scalar in stray.value.scalars():
            if scalar.yaml_11:
                self._fault(form.SPELLING, scalar, _readings(scalar), Mend("Put it in quotes, or write it plainly."))

    def _fault(self, rule: Rule, node: Node, message: str, mend: Mend) -> None:
        problem = self._plan.problem(rule, node, message, mend.hint)
        if self._mender:
            problem = problem._replace(edits=self._mender.edits(node, mend))
        self._plan.faults.append(problem)


def _mismatch(subject: str, wanted: Type, node: Node) -> str:
    demand = f"{subject} must be {wanted.expected}"
    if node.yaml_11:
        return f"{demand}, and {_readings(node)}"
    is_right_kind = wanted.schema["type"] == _SCHEMA_TYPES.get(node.kind)
    if is_right_kind and node.text:
        return f"{demand}, not {quoted(node.text)}"
    return f"{demand}, not {node.describe()}"


def _readings(node: Node) -> str:
    return f"{quoted(node.text)} is {node.yaml_11} in YAML 1.1 but {node.kind} in YAML 1.2"
