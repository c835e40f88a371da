"""A plan as a typed tree with places."""

from functools import cached_property
from typing import Any, NamedTuple

from guard.core.nodes import NULL, Node
from guard.core.rule import Problem, Rule
from guard.core.source import Source
from guard.plans.graph import Graph
from guard.plans.ownership.patterns import Owned


class OwnedEntry(NamedTuple):
    """An entry of `owns`, as it is written and as it is matched."""

    node: Node
    pattern: Owned


class Task:
    """`values` holds only the fields that are valid, so that rules between tasks do not repeat a field's fault."""

    def __init__(self, index: int, node: Node, values: dict[str, Any]) -> None:
        self.index = index
        self.node = node
        self.values = values
        self.id: str | None = values.get("id")
        self.tier: str | None = values.get("tier")
        self.bound: int = values.get("upperBound", 0)
        self.scratch: str = values.get("scratch", "")
        self.is_isolated: bool = values.get("isolated", False)
        self.is_synthesis: bool = values.get("synthesis", False)
        self.depends_on: list[Node] = values.get("dependsOn", [])
        self.owns: list[OwnedEntry] = []

    @property
    def label(self) -> str:
        if self.id:
            return f"`{self.id}`"
        return f"task {self.index + 1}"

    @property
    def is_read_only(self) -> bool:
        """Otherwise it may edit what it owns or, without `owns`, what no other task does."""
        if "owns" in self.values:
            return not self.owns
        return self.tier == "economy"

    def at(self, field: str) -> Node:
        """Where to report a fault of this field."""
        return self.own(self.node.get(field) or self.node)

    def own(self, node: Node) -> Node:
        """The node or, if it came through an alias or a merge key, the task itself."""
        if self.node.start <= node.start <= self.node.end:
            return node
        return self.node


class Claim(NamedTuple):
    """A task's use of a scratch file."""

    scratch: str
    by: str  # the task and its line, for a message


class Neighbour(NamedTuple):
    """All that one plan needs to know of another."""

    path: str
    claims: list[Claim]


class Plan:
    """A plan that came as plain data has no `source`, and so its problems have no place."""

    def __init__(self, source: Source | None = None, path: str = "") -> None:
        self.source = source
        self.path = path
        self.root = Node(NULL, None)
        self.tasks: list[Task] = []
        self.options: dict[str, int] = {}
        self.faults: list[Problem] = []  # those of its form, found while it was read
        self.taken: dict[str, str] = {}  # those of its scratch files that another plan claims first, and by what

    def problem(self, rule: Rule, node: Node, message: str, hint: str) -> Problem:
        if not self.source:
            return Problem(rule, message, hint)
        line, column = self.source.place(node.start)
        return Problem(rule, message, hint, line, column)

    def where(self, node: Node) -> str:
        if not self.source:
            return ""
        line, _ = self.source.place(node.start)
        return f" on line {line}"

    def claim(self, task: Task) -> Claim:
        return Claim(task.scratch, task.label + self.where(task.at("scratch")))

    @property
    def claims(self) -> list[Claim]:
        return [self.claim(task) for task in self.tasks if task.scratch]

    @cached_property
    def by_id(self) -> dict[str, Task]:
        """The first task of each id. Invalid ids count too, so that depending on one is no second fault."""
        tasks: dict[str, Task] = {}
        for task in self.tasks:
            name = task.node.get("id")
            if name:
                tasks.setdefault(name.text, task)
        return tasks

    @cached_property
    def graph(self) -> Graph:
        return Graph([self._needs(task) for task in self.tasks])

    def _needs(self, task: Task) -> list[int]:
        return [self.by_id[name.text].index for name in task.depends_on if name.text in self.by_id]

    def option_node(self, name: str) -> Node:
        options = self.root.get("options") or self.root
        return options.get(name) or options

    def room(self, task: Task) -> int:
        """How much may be spent and reserved when this task is admitted."""
        cap = self.options["capTokens"]
        if task.is_synthesis:
            return cap
        return cap - self.options.get("reserveTokens", 0)
