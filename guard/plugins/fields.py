"""What every JSON file of a plugin is held to: that it can be read, and has the fields that a client needs."""

from collections.abc import Iterator, Sequence

from guard.core.edits import Edit
from guard.core.nodes import LIST, MAPPING, STRING
from guard.core.rule import WARNING, Problem
from guard.core.source import BOM
from guard.core.text import near_miss, quoted
from guard.plugins import rules
from guard.plugins.values import JsonFile, Value
from guard.skills.clients import NAMES

PLUGIN_LOST = "Claude Code does not load the plugin"

_EXAMPLES = {STRING: '"..."', LIST: "[...]", MAPPING: "{...}"}


def check_file(file: JsonFile, strict_reader: str, readers: Sequence[str]) -> Iterator[Problem]:
    """`strict_reader` is the client that refuses a byte-order mark here. No `readers` means every client."""
    if file.fault:
        yield file.fault
    elif file.root.node.kind is not MAPPING:
        message = f"the file holds {file.root.node.describe()}, not a mapping"
        yield file.root.problem(rules.FIELD, message, "Put the fields between `{` and `}`.")
    if file.root.source.has_bom:
        message = f"the file starts with a byte-order mark, which {NAMES[strict_reader]} cannot read"
        problem = Problem(rules.BOM, message, "Save it as UTF-8 without one.", 1, 1, (Edit(1, 0, BOM, ""),), file.path)
        if readers and strict_reader not in readers:
            problem = problem._replace(severity=WARNING)
        yield problem


def require(holder: Value, key: str, kind: str, outcome: str) -> Iterator[Problem]:
    if holder.get(key):
        yield from check_kind(holder, key, kind, outcome)
    elif holder.node.kind is MAPPING:
        hint = f'Add `"{key}": {_EXAMPLES[kind]}`.'
        for other in holder.node.pairs:
            if near_miss(other, [key]):
                hint = f"Rename {quoted(other)}."
        yield holder.problem(rules.FIELD, f"there is no `{key}`; {outcome}", hint)


def check_kind(holder: Value, key: str, kind: str, outcome: str) -> Iterator[Problem]:
    value = holder.get(key)
    if value and value.node.kind is not kind:
        message = f"`{key}` is {value.node.describe()}, not {kind}; {outcome}"
        yield value.problem(rules.FIELD, message, f'Write `"{key}": {_EXAMPLES[kind]}`.')


def require_name(holder: Value, outcome: str) -> Iterator[Problem]:
    yield from require(holder, "name", STRING, outcome)
    name = holder.get("name")
    hint = "Write a name such as `code-review`."
    if name.is_text and not name.text:
        yield name.problem(rules.FIELD, f"`name` is empty; {outcome}", hint)
    elif " " in name.text:
        yield name.problem(rules.FIELD, f"the name {quoted(name.text)} has a space; {outcome}", hint)
