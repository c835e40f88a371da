"""Data with places: the tree that YAML is read into, typed as YAML 1.2 types it."""

from collections.abc import Iterator, Mapping
from typing import Any

from guard.core.text import quoted

MAX_DEPTH = 100
_PLAIN_DEPTH = 6  # no format of guard's looks deeper

# The kinds of node, worded for messages.
MAPPING = "a mapping"
LIST = "a list"
STRING = "text"
INTEGER = "an integer"
FLOAT = "a decimal number"
BOOLEAN = "a boolean"
NULL = "empty"
OTHER = "an unusual value"
DATE = "a date"  # in YAML 1.1 only

_SCALAR_KINDS = {bool: BOOLEAN, int: INTEGER, float: FLOAT, str: STRING, type(None): NULL}  # a bool is an int too


class Node:
    """`value` is a Python scalar, a list of nodes, or for a mapping a dict of key text to (key node, value node)."""

    __slots__ = ("bare", "end", "kind", "start", "text", "value", "yaml_11")

    def __init__(self, kind: str, value: Any, start: int = 0, end: int = 0, text: str = "", bare: bool = False) -> None:
        self.kind = kind
        self.value = value
        self.start = start
        self.end = end
        self.text = text  # a scalar before it was typed
        self.bare = bare  # written here, as a scalar without quotes
        self.yaml_11: str | None = None  # what YAML 1.1 reads, where that differs

    @classmethod
    def of(cls, value: object, depth: int = 0) -> "Node":
        """The tree of plain Python data, down to the depth that any of guard's formats looks at."""
        if isinstance(value, Mapping) and depth < _PLAIN_DEPTH:
            return cls(MAPPING, {str(key): (cls.of(str(key)), cls.of(item, depth + 1)) for key, item in value.items()})
        if isinstance(value, list | tuple) and depth < _PLAIN_DEPTH:
            return cls(LIST, [cls.of(item, depth + 1) for item in value])
        for python_type, kind in _SCALAR_KINDS.items():
            if isinstance(value, python_type):
                return cls(kind, value, text=str(value))
        return cls(OTHER, value)

    @property
    def pairs(self) -> dict[str, tuple["Node", "Node"]]:
        return self.value if self.kind is MAPPING else {}

    @property
    def items(self) -> list["Node"]:
        return self.value if self.kind is LIST else []

    @property
    def is_scalar(self) -> bool:
        return self.kind is not MAPPING and self.kind is not LIST

    def get(self, key: str) -> "Node | None":
        if self.kind is not MAPPING or key not in self.value:
            return None
        pair: tuple[Node, Node] = self.value[key]
        _, value = pair
        return value

    def scalars(self) -> Iterator["Node"]:
        """Every scalar value at or below this node."""
        if self.is_scalar:
            yield self
        for item in self.items:
            yield from item.scalars()
        for _, value in self.pairs.values():
            yield from value.scalars()

    def plain(self) -> Any:
        if self.kind is MAPPING:
            return {key: value.plain() for key, (_, value) in self.pairs.items()}
        if self.kind is LIST:
            return [item.plain() for item in self.items]
        return self.value

    def describe(self) -> str:
        """For messages: "a list", or "text (`false`)"."""
        if self.text and self.kind is not NULL:
            return f"{self.kind} ({quoted(self.text)})"
        return self.kind
