"""Rules about which keys a frontmatter has, and about the keys that only some clients read."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from guard.core.edits import Edit
from guard.core.nodes import BOOLEAN, NULL, STRING, Node
from guard.core.rule import WARNING, Problem, rule
from guard.core.text import near_miss, quoted
from guard.skills import clients
from guard.skills.reading.keys import KNOWN_KEYS, SPEC_KEYS
from guard.skills.reading.quotes import quote
from guard.skills.rules.fields import SPEC

if TYPE_CHECKING:
    from guard.skills.reading.frontmatter import SkillFile

_SWITCHES = ("disable-model-invocation", "user-invocable")
_BOOLEANS = {"true": "true", "yes": "true", "on": "true", "false": "false", "no": "false", "off": "false"}


@cache
def _meant(key: str) -> str | None:
    if key in KNOWN_KEYS:
        return None
    meant = near_miss(key, KNOWN_KEYS)
    if not meant or abs(len(key) - len(meant)) > 2 or key.startswith((meant + "_", meant + "-")):
        return None  # such as `description_zh`
    if len(meant) > 6 or sorted(key.lower()) == sorted(meant) or key == "hook":
        return meant
    return None  # `agents`, `mode` and `path` are words in their own right, which other tools read


@rule("skill-key-typo", WARNING)
def key_typo(file: "SkillFile") -> Iterator[Problem]:
    """A key is a near miss of one that clients know, so they ignore it.

    Bad:

        allowed_tools: Read

    Good:

        allowed-tools: Read
    """
    for key in file.key_names:
        meant = _meant(key)
        if meant:
            yield Problem(key_typo, f"clients ignore {quoted(key)}", f"Did you mean `{meant}`?", *file.key_place(key))


@rule("skill-argument-hint", WARNING, fixable=True)
def argument_hint(file: "SkillFile") -> Iterator[Problem]:
    """`argument-hint` is a list, where text in brackets was meant.

    Copilot CLI drops a skill whose hint is anything but text.

    Bad:

        argument-hint: [version]

    Good:

        argument-hint: "[version]"
    """
    node = file.get("argument-hint")
    if node is None or node.kind in (STRING, NULL):
        return
    edits: tuple[Edit, ...] = ()
    # With quotes inside, or over several lines, it may really be meant as a list.
    if re.fullmatch(r"""\[[^"'\n&*!]+\]""", file.head.text[node.start : node.end]):
        edits = quote(file.head, node.start, node.end)
    message = f"`argument-hint` is read as {node.kind}, not as text"
    place = file.place("argument-hint")
    yield Problem(argument_hint, message, "Put the value in quotes.", *place, edits, harm=clients.WRONG_TYPE)


@rule("skill-boolean", WARNING, fixable=True)
def boolean(file: "SkillFile") -> Iterator[Problem]:
    """`disable-model-invocation` or `user-invocable` is not a real `true` or `false`.

    Copilot CLI drops such a skill.

    Bad:

        user-invocable: "false"

    Good:

        user-invocable: false
    """
    for key in _SWITCHES:
        node = file.get(key)
        if node is None or node.kind is BOOLEAN:
            continue
        written = file.head.text[node.start : node.end]
        meant = _BOOLEANS.get(written.strip("\"'").lower())
        edits: tuple[Edit, ...] = ()
        if meant:
            edits = (Edit(*file.head.place(node.start), written, meant),)
        message = f"`{key}` is {node.describe()}, not a boolean"
        hint = "Write `true` or `false`, without quotes."
        yield Problem(boolean, message, hint, *file.place(key), edits, harm=clients.WRONG_TYPE)


@rule("skill-empty-tools", WARNING)
def empty_tools(file: "SkillFile") -> Iterator[Problem]:
    """`allowed-tools:` has no value.

    Copilot CLI drops such a skill.
    """
    node = file.get("allowed-tools")
    if node and node.kind is NULL:
        hint = "Name the tools, or remove the key."
        place = file.key_place("allowed-tools")
        yield Problem(empty_tools, "`allowed-tools` has no value", hint, *place, harm=clients.WRONG_TYPE)


@rule("skill-tools-key", WARNING)
def tools_key(file: "SkillFile") -> Iterator[Problem]:
    """A skill has the key `tools`, which belongs to agents.

    In a skill it neither grants nor restricts anything.

    Bad:

        tools: Read, Grep

    Good:

        allowed-tools: Read, Grep
    """
    if file.get("tools"):
        message = "in a skill, `tools` neither grants nor restricts tools"
        hint = "Grant them with `allowed-tools`, or take others away with `disallowed-tools`."
        yield Problem(tools_key, message, hint, *file.key_place("tools"))


@rule("skill-spec-key", WARNING, strict_only=True)
def spec_key(file: "SkillFile") -> Iterator[Problem]:
    """A key is outside the Agent Skills specification.

    The specification has `name`, `description`, `license`, `compatibility`, `metadata` and `allowed-tools`. Keys
    that the schema of a policy names are accepted too.
    """
    for key in file.key_names:
        if key not in SPEC_KEYS:
            yield Problem(spec_key, f"{quoted(key)} is not in {SPEC}", "Move it to `metadata`.", *file.key_place(key))


@rule("skill-spec-value", WARNING, strict_only=True)
def spec_value(file: "SkillFile") -> Iterator[Problem]:
    """A value has a form that the Agent Skills specification does not allow.

    A name has no hyphen at either end and no two in a row. `license`, `compatibility` and `allowed-tools` are text,
    and `compatibility` is not empty. `metadata` maps text to text.
    """
    if file.name and re.search("^-|--|-$", file.name):
        message = f"{SPEC} allows no hyphen at either end of a name, and no two in a row"
        yield Problem(spec_value, message, "Remove the extra hyphen.", *file.place("name"))
    for key, node in _meant_as_text(file):
        kind = node.kind
        if key == "compatibility" and kind is STRING and not node.text.strip():
            kind = NULL
        if kind is not STRING:
            message = f"{quoted(key)} is {kind}, but {SPEC} wants text"
            yield Problem(spec_value, message, "Write one piece of text, in quotes.", *file.head.place(node.start))


def _meant_as_text(file: "SkillFile") -> Iterator[tuple[str, Node]]:
    for key in ("license", "compatibility", "allowed-tools"):
        node = file.get(key)
        if node:
            yield key, node
    metadata = file.get("metadata")
    if metadata:
        for key, (_, node) in metadata.pairs.items():
            yield f"metadata.{key}", node


RULES = (key_typo, argument_hint, boolean, empty_tools, tools_key, spec_key, spec_value)
