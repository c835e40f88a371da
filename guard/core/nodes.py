"""Data with places: the tree that YAML is read into, typed as YAML 1.2 types it."""

from collections.abc import Iterator, Mapping
from typing import Any

from guard.core.text import quoted

MAX_DEPTH = 100
MAPPING, LIST, STRING, INTEGER, FLOAT, BOOLEAN, NULL, OTHER = (
    "a mapping", "a list", "text", "an integer", "a decimal number", "a boolean", "empty", "an unusual value",
)  # fmt: skip
DATE = "a date"  # in YAML 1.1 only


class Node:
    """`value` is a Python scalar, a list of nodes, or for a mapping a dict of key text to (key node, value node)."""

    __slots__ = ("bare", "end", "kind", "start", "text", "value", "yaml_11")

    def __init__(self, kind: str, value: Any, start: int = 0, end: int = 0, text: str = "", bare: bool = False) -> None:
        self.kind, self.value, self.start, self.end = kind, value, start, end
        self.text = text  # a scalar before it was typed
        self.bare = bare  # written here, as a scalar without quotes
        self.yaml_11: str | None = None  # what YAML 1.1 reads, where that differs

    @classmethod
    def of(cls, value: object, depth: int = 0) -> "Node":
        """The tree of plain Python data, down to the depth that any of guard's formats looks at."""
        if isinstance(value, Mapping) and depth < 6:
            return cls(MAPPING, {str(key): (cls.of(str(key)), cls.of(item, depth + 1)) for key, item in value.items()})
        if isinstance(value, list | tuple) and depth < 6:
            return cls(LIST, [cls.of(item, depth + 1) for item in value])
        for kind, python_type in ((BOOLEAN, bool), (INTEGER, int), (FLOAT, float), (STRING, str), (NULL, type(None))):
            if isinstance(value, python_type):
                return cls(kind, value, text=str(value))
        return cls(OTHER, value)

    @property
    def pairs(self) -> dict[str, tuple["Node", "Node"]]:
        return self.value if self.kind is MAPPING else {}

    @property
    def items(self) -> list["Node"]:
        return self.value if self.kind is LIST else []

    def get(self, key: str) -> "Node | None":
        pair = self.pairs.get(key)
        return pair[1] if pair else None

    def scalars(self) -> Iterator["Node"]:
        """Every scalar value at or below this node."""
        if self.kind is MAPPING or self.kind is LIST:
            for child in self.items or [value for _, value in self.pairs.values()]:
                yield from child.scalars()
        else:
            yield self

    def plain(self) -> Any:
        if self.kind is MAPPING:
            return {key: value.plain() for key, (_, value) in self.pairs.items()}
        return [item.plain() for item in self.items] if self.kind is LIST else self.value

    def describe(self) -> str:
        """For messages: "a list", or "text (`false`)"."""
        return f"{self.kind} ({quoted(self.text)})" if self.text and self.kind is not NULL else self.kind
