"""What a SKILL.md declares that it may do: the tools that it is granted, its hooks, and the commands that it runs."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from guard.core.nodes import MAPPING, NULL, Node
from guard.core.source import Source
from guard.core.text import one_line

if TYPE_CHECKING:  # cached facts hold these records, and must be readable without loading YAML
    from guard.skills.reading.frontmatter import SkillFile

# Claude Code runs both forms wherever they stand, also inside another fence.
_FENCED_COMMAND = r"(?s)```!(.*?)```"
_INLINE_COMMAND = r"!(?<![^\s\ufeff]!)`([^`]+)`"  # after white space, which in JavaScript includes U+FEFF
_HARMLESS_HOOK_KEYS = ("statusMessage", "timeout")


class Command(NamedTuple):
    """A shell command that a client runs on loading the skill. The place is that of its `!` or its fence."""

    text: str
    line: int
    column: int


class Declared(NamedTuple):
    """Plain data, as the cache keeps it."""

    tools: Sequence[str] = ()
    hooks: Sequence[str] = ()
    commands: Sequence[Command] = ()
    is_manual: bool = False  # only a person can invoke the skill

    @classmethod
    def from_plain(cls, fields: Sequence[Any]) -> "Declared":
        """Back from JSON, which has made lists of the records."""
        found = cls(*fields)
        return found._replace(commands=[Command(*command) for command in found.commands])

    @property
    def texts(self) -> list[str]:
        """All that can name a script."""
        return [*self.tools, *self.hooks, *(command.text for command in self.commands)]


def declared(file: "SkillFile") -> Declared:
    return Declared(
        tools=grants(file.get("allowed-tools")),
        hooks=hooks(file.get("hooks")),
        commands=commands(file.source, file.body_start),
        is_manual=file.text("disable-model-invocation").lower() == "true",
    )


def grants(node: Node | None) -> list[str]:
    """The grants of `allowed-tools` in one spelling and order, whether it is a list or has commas or spaces."""
    if node is None:
        return []
    texts = [scalar.text for scalar in node.scalars() if scalar.kind is not NULL]
    return sorted({spelled(grant) for text in texts for grant in _split_grants(text)})


def spelled(grant: str) -> str:
    """One spelling for grants that mean the same, as `Bash(git log:*)` and `Bash(git log *)` do."""
    tool, _, rest = one_line(grant).partition("(")
    if not rest.endswith(")"):
        return one_line(grant)
    pattern = rest.removesuffix(")").strip()
    if tool == "Bash" and pattern == "*":
        return tool
    if tool == "Bash" and pattern.endswith(":*"):
        pattern = pattern.removesuffix(":*").rstrip() + " *"
    return f"{tool}({pattern})"


def _split_grants(text: str) -> Iterator[str]:
    """At commas and white space, except between parentheses."""
    start = 0
    depth = 0
    for mark in re.finditer(r"[(),\s]|\Z", text):
        if mark[0] == "(":
            depth += 1
        elif mark[0] == ")":
            depth = max(depth - 1, 0)
        elif depth == 0 or mark.start() == len(text):
            if mark.start() > start:
                yield text[start : mark.start()]
            start = mark.end()


def hooks(node: Node | None) -> list[str]:
    """Each handler as `Event(matcher): command`, in one order. One of an unknown shape is given whole, as JSON."""
    if node is None or node.kind is NULL:
        return []
    if node.kind is not MAPPING:
        return [_as_json(node.plain())]
    found: set[str] = set()
    for event, (_, groups) in node.pairs.items():
        for group in _each(groups):
            found.update(_handlers(event, group))
    return sorted(found)


def _handlers(event: str, group: Node) -> Iterator[str]:
    matcher = group.get("matcher")
    if matcher and matcher.kind is not NULL and matcher.text not in ("", "*"):
        event = f"{event}({matcher.text})"
    for handler in _each(group.get("hooks") or group):
        yield f"{event}: {_action(handler)}"


def _action(handler: Node) -> str:
    if handler.kind is not MAPPING:
        return _as_json(handler.plain())
    fields = {key: value for key, value in handler.plain().items() if key not in _HARMLESS_HOOK_KEYS}
    if fields.get("type") == "command" and isinstance(fields.get("command"), str):
        command: str = fields.pop("command").strip()
        del fields["type"]
        if not fields:
            return command
        return f"{command} {_as_json(fields)}"
    return _as_json(fields)


def _each(node: Node) -> list[Node]:
    """The items of a list, or the one value that stands in its place."""
    if isinstance(node.value, list):
        return node.items
    if node.kind is NULL:
        return []
    return [node]


def _as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, sort_keys=True, default=str)


def commands(source: Source, body_start: int) -> list[Command]:
    """In the order in which they stand."""
    if "!" not in source.text or not re.search(r"!(?:`|(?<=```!))", source.text):
        return []
    found = []
    # Claude Code ends the frontmatter at the next `---`, even in the middle of a value.
    body_start = min(body_start, max(source.text.find("---", len("---")), 0))
    for pattern in (_FENCED_COMMAND, _INLINE_COMMAND):
        for match in re.finditer(pattern, source.text[body_start:]):
            text = match[1].replace("\r\n", "\n").strip()
            if text:
                found.append(Command(text, *source.place(body_start + match.start())))
    return sorted(found, key=lambda command: (command.line, command.column))
