"""Rules about the fields of a frontmatter that could be read."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from guard.core.nodes import DATE, LIST, MAPPING, NULL, STRING, Node
from guard.core.rule import ERROR, WARNING, Problem, Rule, rule
from guard.core.text import near_miss, quoted
from guard.skills.reading.flaws import Kind
from guard.skills.reading.keys import KNOWN_KEYS, SPEC_KEYS
from guard.skills.rules import syntax as syntax_rules

if TYPE_CHECKING:
    from guard.skills.reading.frontmatter import SkillFile

_SPEC = "the Agent Skills specification"


def _not_text(rule: Rule, file: "SkillFile", key: str, node: Node, harm: str) -> Iterator[Problem]:
    if node.kind not in (STRING, NULL) or node.yaml_11 == DATE:
        from guard.skills.reading.quoting import quote

        what = DATE if node.kind is STRING else node.describe()
        edits = quote(file.head, node.end - len(node.text), node.end) if node.bare else ()
        hint = "Write it as one piece of text, in quotes."
        yield Problem(rule, f"`{key}` is read as {what}, not as text; {harm}", hint, *file.place(key), edits)


def _too_long(rule: Rule, file: "SkillFile", key: str, most: int, harm: str) -> Iterator[Problem]:
    if (length := len(file.text(key))) > most:
        yield Problem(rule, f"`{key}` has {length:,} characters; {harm}", f"Shorten it to {most:,}.", *file.place(key))


@rule("skill-name-type", ERROR, fixable=True)
def name_type(file: "SkillFile") -> Iterator[Problem]:
    """The name is a number, a boolean, a date or a list.

    Bad:

        name: 2048

    Good:

        name: "2048"
    """
    if node := file.get("name"):
        yield from _not_text(name_type, file, "name", node, "opencode drops the skill")


@rule("skill-name-length", ERROR)
def name_length(file: "SkillFile") -> Iterator[Problem]:
    """The name is longer than 64 characters.

    Codex drops such a skill.
    """
    return _too_long(name_length, file, "name", 64, "Codex drops a skill with more than 64")


@rule("skill-name-format", WARNING)
def name_format(file: "SkillFile") -> Iterator[Problem]:
    """The name has characters other than `a-z`, `0-9` and `-`.

    Clients load the skill, but the Agent Skills specification does not allow the name.
    """
    if file.name and not re.fullmatch(r"[a-z0-9-]+", file.name):
        plain = re.sub(r"[^a-z0-9]+", "-", file.name.lower()).strip("-")
        hint = f"Write {quoted(plain)}." if plain else "Use lower-case letters, digits and hyphens."
        yield Problem(
            name_format, f"the name {quoted(file.name)} is not all `a-z`, `0-9` and `-`", hint, *file.place("name")
        )


@rule("skill-description", ERROR, fixable=True)
def description(file: "SkillFile") -> Iterator[Problem]:
    """The description is absent, empty or not text.

    An agent picks a skill by its description alone.
    """
    node = file.get("description")
    harm = "Codex drops the skill, and Gemini CLI, opencode and Claude Code drop it or show a wrong description"
    if node and (node.kind in (LIST, MAPPING) or file.text("description")):
        yield from _not_text(description, file, "description", node, harm)
    elif file.root and not any(flaw.kind is Kind.CUT for flaw in file.flaws):
        hint = "Say in `description:` what the skill does and when to use it."
        fault = "the description is empty" if node else "there is no `description`"
        yield Problem(description, f"{fault}; {harm}", hint, *file.place("description"))


@rule("skill-description-length", WARNING)
def description_length(file: "SkillFile") -> Iterator[Problem]:
    """The description is longer than 1,024 characters.

    Clients load the skill, but the Agent Skills specification sets that limit.
    """
    return _too_long(description_length, file, "description", 1024, f"{_SPEC} allows 1,024")


@rule("skill-description-dashes", WARNING)
def description_dashes(file: "SkillFile") -> Iterator[Problem]:
    """The description holds ` --- `.

    Claude Code takes the three hyphens for the end of the frontmatter, and cuts the description there.
    """
    if "---" in file.text("description") and re.search(r"(^|\s)---(\s|$)", file.text("description")):
        message = "Claude Code cuts the description at ` --- `"
        yield Problem(description_dashes, message, "Use a comma or a single dash.", *file.place("description"))


@rule("skill-compatibility-length", WARNING)
def compatibility_length(file: "SkillFile") -> Iterator[Problem]:
    """`compatibility` is longer than 500 characters.

    Clients load the skill, but the Agent Skills specification sets that limit.
    """
    return _too_long(compatibility_length, file, "compatibility", 500, f"{_SPEC} allows 500")


@rule("skill-metadata-type", ERROR)
def metadata_type(file: "SkillFile") -> Iterator[Problem]:
    """`metadata` is not a mapping.

    Bad:

        metadata: platform team

    Good:

        metadata:
          owner: platform team
    """
    if (node := file.get("metadata")) and node.kind not in (MAPPING, NULL):
        message = f"`metadata` is {node.describe()}, not a mapping; Codex drops the skill"
        yield Problem(metadata_type, message, "Write indented `key: value` lines below it.", *file.place("metadata"))


@cache
def _meant(key: str) -> str | None:
    meant = None if key in KNOWN_KEYS else near_miss(key, KNOWN_KEYS)
    if not meant or abs(len(key) - len(meant)) > 2 or key.startswith((meant + "_", meant + "-")):
        return None  # such as `description_zh`
    # `agents`, `mode` and `path` are words in their own right, which other tools read.
    return meant if len(meant) > 6 or sorted(key.lower()) == sorted(meant) or key == "hook" else None


@rule("skill-key-typo", WARNING)
def key_typo(file: "SkillFile") -> Iterator[Problem]:
    """A key is a near miss of one that clients know, so they ignore it.

    Bad:

        allowed_tools: Read

    Good:

        allowed-tools: Read
    """
    for name, (key, _) in file.root.pairs.items() if file.root else ():
        if meant := _meant(name):
            yield Problem(
                key_typo, f"clients ignore {quoted(name)}", f"Did you mean `{meant}`?", *file.head.place(key.start)
            )


@rule("skill-argument-hint", WARNING)
def argument_hint(file: "SkillFile") -> Iterator[Problem]:
    """`argument-hint` is a list, where text in brackets was meant.

    Bad:

        argument-hint: [version]

    Good:

        argument-hint: "[version]"
    """
    if (node := file.get("argument-hint")) and node.kind is LIST:
        message = "`argument-hint` is read as a list, not as text"
        yield Problem(argument_hint, message, "Put the value in quotes.", *file.place("argument-hint"))


@rule("skill-spec-key", WARNING, strict_only=True)
def spec_key(file: "SkillFile") -> Iterator[Problem]:
    """A key is outside the Agent Skills specification.

    The specification has `name`, `description`, `license`, `compatibility`, `metadata` and `allowed-tools`.
    """
    for name, (key, _) in file.root.pairs.items() if file.root else ():
        if name not in SPEC_KEYS:
            yield Problem(
                spec_key, f"{quoted(name)} is not in {_SPEC}", "Move it to `metadata`.", *file.head.place(key.start)
            )


@rule("skill-spec-value", WARNING, strict_only=True)
def spec_value(file: "SkillFile") -> Iterator[Problem]:
    """A value has a form that the Agent Skills specification does not allow.

    A name has no hyphen at either end and no two in a row. `license`, `compatibility` and `allowed-tools` are text,
    and `compatibility` is not empty. `metadata` maps text to text.
    """
    if file.name and re.search("^-|--|-$", file.name):
        message = f"{_SPEC} allows no hyphen at either end of a name, and no two in a row"
        yield Problem(spec_value, message, "Remove the extra hyphen.", *file.place("name"))
    values = [(key, node) for key in ("license", "compatibility", "allowed-tools") if (node := file.get(key))]
    if metadata := file.get("metadata"):
        values += ((f"metadata.{key}", node) for key, (_, node) in metadata.pairs.items())
    for key, node in values:
        if node.kind is not STRING or (key == "compatibility" and not node.text.strip()):
            message = f"{quoted(key)} is {NULL if node.kind is STRING else node.kind}, but {_SPEC} wants text"
            yield Problem(spec_value, message, "Write one piece of text, in quotes.", *file.head.place(node.start))


# All the rules that depend on the file's bytes alone, whose results can therefore be cached.
FILE_RULES = (
    *syntax_rules.RULES, name_type, name_length, name_format, description, description_length, description_dashes,
    compatibility_length, metadata_type, key_typo, argument_hint, spec_key, spec_value,
)  # fmt: skip
