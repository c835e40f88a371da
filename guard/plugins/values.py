"""A plugin's JSON files, and values that know which file they stand in."""

import json
from functools import lru_cache
from typing import NamedTuple

from guard.core import jsonfile
from guard.core.edits import Edit
from guard.core.nodes import NULL, STRING, Node
from guard.core.rule import Problem, Rule
from guard.core.source import Source, UnreadableError
from guard.plugins import rules

_ABSENT = Node(NULL, None)


class Value(NamedTuple):
    """A value of a JSON file. One that is absent is false, and reads as empty."""

    path: str = ""
    source: Source = Source("")
    node: Node = _ABSENT

    def __bool__(self) -> bool:
        return self.node is not _ABSENT

    def get(self, key: str) -> "Value":
        return Value(self.path, self.source, self.node.get(key) or _ABSENT)

    @property
    def items(self) -> list["Value"]:
        return [Value(self.path, self.source, item) for item in self.node.items]

    @property
    def pairs(self) -> dict[str, "Value"]:
        return {key: self.get(key) for key in self.node.pairs}

    @property
    def one_or_many(self) -> list["Value"]:
        """The items of a list, or else the value itself."""
        if isinstance(self.node.value, list) or not self:
            return self.items
        return [self]

    @property
    def is_text(self) -> bool:
        return self.node.kind is STRING

    @property
    def text(self) -> str:
        """Empty for any other kind of value."""
        if self.is_text:
            return self.node.text
        return ""

    def problem(self, rule: Rule, message: str, hint: str) -> Problem:
        return Problem(rule, message, hint, *self.source.place(self.node.start), path=self.path)

    def replaced_by(self, text: str) -> tuple[Edit, ...]:
        old = self.source.text[self.node.start : self.node.end]
        return (Edit(*self.source.place(self.node.start), old, json.dumps(text, ensure_ascii=False)),)


class JsonFile(NamedTuple):
    root: Value  # absent if there is a `fault`
    fault: Problem | None = None

    @property
    def path(self) -> str:
        return self.root.path


@lru_cache(maxsize=8)  # an editor reads the marketplace above a skill at every keystroke
def parse(path: str, data: bytes | None) -> JsonFile:
    if data is None:
        return unreadable(path, "the file is larger than the limit of 4 MiB", "Split it.")
    try:
        source = Source.from_bytes(data)
    except UnreadableError as error:
        return unreadable(path, error.message, error.hint, error.line, error.column)
    try:
        return JsonFile(Value(path, source, jsonfile.load(source)))
    except jsonfile.JsonError as error:
        fault = Problem(rules.JSON, error.message, error.hint, error.line, error.column, error.edits, path)
        return JsonFile(Value(path, source), fault)


def unreadable(path: str, message: str, hint: str, line: int = 1, column: int = 1) -> JsonFile:
    return JsonFile(Value(path), Problem(rules.JSON, message, hint, line, column, path=path))
