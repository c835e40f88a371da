"""Rules about which keys a frontmatter has, and about the keys that only some clients read."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from guard.core.nodes import LIST, NULL, STRING, Node
from guard.core.rule import WARNING, Problem, rule
from guard.core.text import near_miss, quoted
from guard.skills.reading.keys import KNOWN_KEYS, SPEC_KEYS
from guard.skills.rules.fields import SPEC

if TYPE_CHECKING:
    from guard.skills.reading.frontmatter import SkillFile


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


@rule("skill-argument-hint", WARNING)
def argument_hint(file: "SkillFile") -> Iterator[Problem]:
    """`argument-hint` is a list, where text in brackets was meant.

    Bad:

        argument-hint: [version]

    Good:

        argument-hint: "[version]"
    """
    node = file.get("argument-hint")
    if node and node.kind is LIST:
        message = "`argument-hint` is read as a list, not as text"
        yield Problem(argument_hint, message, "Put the value in quotes.", *file.place("argument-hint"))


@rule("skill-spec-key", WARNING, strict_only=True)
def spec_key(file: "SkillFile") -> Iterator[Problem]:
    """A key is outside the Agent Skills specification.

    The specification has `name`, `description`, `license`, `compatibility`, `metadata` and `allowed-tools`.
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


RULES = (key_typo, argument_hint, spec_key, spec_value)
