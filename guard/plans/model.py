"""A plan as a typed tree with places. Building it notes each field that is absent or of the wrong form."""

from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import Any

from guard.core.edits import Edit
from guard.core.nodes import INTEGER, LIST, MAPPING, NULL, STRING, Node
from guard.core.rule import Problem, Rule
from guard.core.source import Source
from guard.core.text import near_miss, nearest, quoted
from guard.plans import form
from guard.plans.fields import OPTIONS, PLAN, TASK, Field, Mend, Type
from guard.plans.graph import Graph
from guard.plans.ownership.patterns import Locate, Owned, read_entry


class Task:
    """`values` holds only the fields that are valid, so that rules between tasks do not repeat a field's fault."""

    def __init__(self, index: int, node: Node, values: dict[str, Any]) -> None:
        self.index, self.node, self.values = index, node, values
        self.id: str | None = values.get("id")
        self.bound: int = values.get("upperBound", 0)
        self.scratch: str = values.get("scratch", "")
        self.is_synthesis: bool = values.get("synthesis", False)
        self.depends_on: list[Node] = values.get("dependsOn", [])
        self.owns: list[tuple[Node, Owned]] = []

    @property
    def label(self) -> str:
        return f"`{self.id}`" if self.id else f"task {self.index + 1}"

    def at(self, field: str | Node) -> Node:
        """Where a value stands or, if it came through an alias or a merge key, the task itself."""
        node = self.node.get(field) if isinstance(field, str) else field
        return node if node and self.node.start <= node.start <= self.node.end else self.node


class Plan:
    def __init__(self, source: Source | None = None, path: str = "") -> None:
        self.source, self.path = source, path
        self.root = Node(NULL, None)
        self.tasks: list[Task] = []
        self.options: dict[str, int] = {}
        self.faults: list[Problem] = []
        self.unsafe_entries: list[str] = []  # one for each fault of plan-owns-path
        self.taken: dict[str, tuple[Plan, Task]] = {}  # those of its scratch paths that another plan has first

    def problem(self, rule: Rule, node: Node, message: str, hint: str, certain: str | None = None) -> Problem:
        if not self.source:
            return Problem(rule, message, hint)
        written = self.source.text[node.start : node.end] if certain else ""
        edits = []
        # An anchor stays in front of its value; an alias or a tag is left for a person to mend.
        for old in (node.text, f'"{node.text}"', f"'{node.text}'"):
            if certain and (written == old or (written[:1] == "&" and written.split(None, 1)[1:] == [old])):
                edits.append(Edit(*self.source.place(node.end - len(old)), old, certain))
        return Problem(rule, message, hint, *self.source.place(node.start), tuple(edits))

    def where(self, node: Node) -> str:
        return f" on line {self.source.place(node.start)[0]}" if self.source else ""

    def fault(self, rule: Rule, node: Node, message: str, hint: str, certain: str | None = None) -> None:
        self.faults.append(self.problem(rule, node, message, hint, certain))

    @cached_property
    def by_id(self) -> dict[str, Task]:
        """Also under ids that are invalid, so that depending on one is no second fault."""
        return {name.text: task for task in reversed(self.tasks) if (name := task.node.get("id"))}

    @cached_property
    def graph(self) -> Graph:
        known = self.by_id
        return Graph(
            [[known[each.text].index for each in task.depends_on if each.text in known] for task in self.tasks]
        )

    def option_node(self, name: str) -> Node:
        return self.root.pairs["options"][1].pairs[name][1]

    def room(self, task: Task) -> int:
        """How much may be spent and reserved when this task is admitted."""
        return self.options["capTokens"] - (0 if task.is_synthesis else self.options.get("reserveTokens", 0))

    def build(self, root: Node, locate: Locate | None = None) -> "Plan":
        self.root = root
        if root.kind is MAPPING:
            top = self._fields(root, PLAN, lambda: "the plan")
            tasks = top.get("tasks", [])
            if (options := root.get("options")) and "options" in top:
                self._options(options)
        elif root.kind is LIST:
            tasks = root.items
        else:
            message = "the plan is empty" if root.kind is NULL else f"the plan is {root.describe()}"
            self.fault(form.SHAPE, root, message, "Write `tasks:` and a list of tasks below it.")
            return self
        for node in tasks:
            if node.kind is MAPPING:
                self._task(node, locate)
            else:
                self.fault(form.SHAPE, node, f"this task is {node.describe()}", "Give it `id`, `tier` and the rest.")
        return self

    def _options(self, node: Node) -> None:
        self.options = options = self._fields(node, OPTIONS, lambda: "`options`")
        if (reserve := node.get("reserveTokens")) and 0 < options.get("capTokens", 0) <= options.get(
            "reserveTokens", 0
        ):
            message = f"`reserveTokens` must be below `capTokens` ({options['capTokens']:,})"
            self.fault(form.NUMBER, reserve, message, "Lower the reserve, or raise the cap.")
            del options["reserveTokens"]

    def _task(self, node: Node, locate: Locate | None) -> None:
        def label() -> str:
            return f"task {quoted(name.text)}" if (name := node.get("id")) and name.text else "this task"

        task = Task(len(self.tasks), node, self._fields(node, TASK, label))
        self.tasks.append(task)
        for entry in task.values.get("owns", ()):
            try:
                task.owns.append((entry, read_entry(entry.text, locate)))
            except ValueError as error:
                hint = "Name a path inside the repository, from its root and with `/`."
                self.fault(form.OWNS_PATH, entry, f"the owned path {quoted(entry.text)} {error}", hint)
                self.unsafe_entries.append(entry.text)

    def _fields(self, node: Node, fields: dict[str, Field], label: Callable[[], str]) -> dict[str, Any]:
        values, pairs = {}, node.pairs
        for name, (key, value) in pairs.items():
            if not (field := fields.get(name)):
                self._unknown(node, name, key, value, fields)
            elif self._accepts(name, field.type, value, field.rule):
                item = field.type.item
                items = item and [each for each in value.items if self._accepts(name, item, each, field.rule, True)]
                values[name] = items if item else value.value
        for name, field in fields.items():
            if field.required and name not in pairs:
                hint = f"Add `{name}`: {field.type.expected}. It has no default."
                self.fault(field.rule, node, f"{label()} has no `{name}`", hint)
        return values

    def _accepts(self, name: str, wanted: Type, node: Node, rule: Rule, is_item: bool = False) -> bool:
        fits = wanted.accepts(node)
        if fits and not node.yaml_11:
            return True
        subject = f"each entry of `{name}`" if is_item else f"`{name}`"
        if fits:
            self._ambiguous(node, wanted.mend(node))
        elif node.yaml_11:
            message = f"{subject} must be {wanted.expected}, and {_readings(node)}"
            self.fault(rule, node, message, *wanted.mend(node))
        else:
            is_right_kind = wanted.schema["type"] == {STRING: "string", INTEGER: "integer"}.get(node.kind)
            found = quoted(node.text) if is_right_kind and node.text else node.describe()
            self.fault(rule, node, f"{subject} must be {wanted.expected}, not {found}", *wanted.mend(node))
        return bool(fits) and node.kind is STRING

    def _ambiguous(self, node: Node, mend: Mend) -> None:
        self.fault(form.SPELLING, node, _readings(node), *mend)

    def _unknown(self, owner: Node, name: str, key: Node, value: Node, fields: dict[str, Field]) -> None:
        if name.startswith("x-"):
            return
        meant, alike = _guess(name, tuple(fields))
        if meant:
            same = "".join(filter(str.isalnum, name.lower())) == meant.lower() and meant not in owner.pairs
            message = f"{quoted(name)} is no key of a plan, so it would be ignored"
            self.fault(form.KEY_TYPO, key, message, f"Did you mean `{meant}`?", meant if same else None)
        else:
            hint = f"Did you mean `{alike}`? " * bool(alike) + "Start a key of your own with `x-`."
            self.fault(form.UNKNOWN_KEY, key, f"unknown key {quoted(name)}", hint)
        for scalar in value.scalars():
            if scalar.yaml_11:
                self._ambiguous(scalar, Mend("Put it in quotes, or write it plainly."))


@lru_cache(maxsize=1024)
def _guess(name: str, known: tuple[str, ...]) -> tuple[str | None, str | None]:
    return near_miss(name, known), nearest(name, known, 0.7)


def _readings(node: Node) -> str:
    return f"{quoted(node.text)} is {node.yaml_11} in YAML 1.1 but {node.kind} in YAML 1.2"
