"""Rules about the values in a frontmatter that could be read."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from guard.core.edits import Edit
from guard.core.nodes import DATE, LIST, MAPPING, NULL, STRING
from guard.core.rule import ERROR, WARNING, Problem, Rule, rule
from guard.core.text import quoted
from guard.skills import clients, form
from guard.skills.reading.quotes import quote

if TYPE_CHECKING:
    from guard.skills.reading.frontmatter import SkillFile

SPEC = "the Agent Skills specification"
_MOST_LISTED = 1536  # of one skill's characters


def listed_length(file: "SkillFile") -> int:
    """The characters that the skill takes up in the list that Claude Code gives the model."""
    return min(_length_to_list(file), _MOST_LISTED)


def _length_to_list(file: "SkillFile") -> int:
    if file.text("disable-model-invocation").lower() == "true":
        return 0
    return len(file.text("description")) + len(file.text("when_to_use"))


def _not_text(rule: Rule, file: "SkillFile", key: str, harm: clients.Harm) -> Iterator[Problem]:
    node = file.get(key)
    if node is None:
        return
    if node.kind is STRING and node.yaml_11 == DATE:
        what = DATE
    elif node.kind not in (STRING, NULL):
        what = node.describe()
    else:
        return
    edits: tuple[Edit, ...] = ()
    if node.bare:
        edits = quote(file.head, node.end - len(node.text), node.end)
    hint = "Write it as one piece of text, in quotes."
    yield Problem(rule, f"`{key}` is read as {what}, not as text", hint, *file.place(key), edits, harm=harm)


def _too_long(rule: Rule, file: "SkillFile", key: str, most: int, harm: clients.Harm | None) -> Iterator[Problem]:
    length = len(file.text(key))
    if length > most:
        message = f"`{key}` has {length:,} characters, and {SPEC} allows {most:,}"
        yield Problem(rule, message, f"Shorten it to {most:,}.", *file.place(key), harm=harm)


@rule("skill-name-type", ERROR, fixable=True)
def name_type(file: "SkillFile") -> Iterator[Problem]:
    """The name is a number, a boolean, a date or a list.

    Bad:

        name: 2048

    Good:

        name: "2048"
    """
    return _not_text(name_type, file, "name", clients.NAME_NOT_TEXT)


@rule("skill-name-length", ERROR)
def name_length(file: "SkillFile") -> Iterator[Problem]:
    """The name is longer than 64 characters.

    Codex and Copilot CLI drop such a skill.
    """
    return _too_long(name_length, file, "name", 64, clients.LONG_NAME)


@rule("skill-name-format", WARNING)
def name_format(file: "SkillFile") -> Iterator[Problem]:
    """The name has characters other than `a-z`, `0-9` and `-`.

    The Agent Skills specification does not allow the name. Most clients load the skill all the same. Copilot CLI drops
    it unless the name starts with an ASCII letter or digit and goes on with those, `-`, `_`, `.`, `:` or a space.
    """
    name = file.name
    if not name or re.fullmatch(r"[a-z0-9][a-z0-9-]*", name):
        return
    plain = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")
    hint = "Use lower-case letters, digits and hyphens."
    if plain:
        hint = f"Write {quoted(plain)}."
    harm = None
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.: -]*", name):
        harm = clients.ODD_NAME
    message = f"the name {quoted(name)} is not all `a-z`, `0-9` and `-`"
    if name.startswith("-"):
        message = f"the name {quoted(name)} starts with a hyphen"
    yield Problem(name_format, message, hint, *file.place("name"), harm=harm)


@rule("skill-description", ERROR, fixable=True)
def description(file: "SkillFile") -> Iterator[Problem]:
    """The description is absent, empty or not text.

    An agent picks a skill by its description alone.
    """
    if file.root is None:
        return
    node = file.get("description")
    if node and (node.kind in (LIST, MAPPING) or file.text("description")):
        yield from _not_text(description, file, "description", clients.DESCRIPTION_NOT_TEXT)
        return
    if any(problem.rule is form.DESCRIPTION_CUT for problem in file.problems):
        return  # all of it became a comment
    hint = "Say in `description:` what the skill does and when to use it."
    if node:
        place = file.place("description")
        yield Problem(description, "the description is empty", hint, *place, harm=clients.DESCRIPTION_NOT_TEXT)
    else:
        yield Problem(description, "there is no `description`", hint, 1, 1, harm=clients.NO_DESCRIPTION)


@rule("skill-description-length", WARNING)
def description_length(file: "SkillFile") -> Iterator[Problem]:
    """The description is longer than 1,024 characters.

    The Agent Skills specification sets that limit. Copilot CLI drops such a skill, and the other clients load it.
    """
    return _too_long(description_length, file, "description", 1024, clients.LONG_DESCRIPTION)


@rule("skill-listing-cut", WARNING)
def listing_cut(file: "SkillFile") -> Iterator[Problem]:
    """`description` and `when_to_use` together are longer than 1,536 characters.

    Claude Code lists the two as one text, and cuts it there.
    """
    length = _length_to_list(file)
    if length > _MOST_LISTED and file.text("when_to_use"):
        message = (
            f"`description` and `when_to_use` have {length:,} characters; Claude Code cuts them at {_MOST_LISTED:,}"
        )
        yield Problem(listing_cut, message, "Shorten them, and move detail into the body.", *file.place("when_to_use"))


@rule("skill-description-tag", WARNING, strict_only=True)
def description_tag(file: "SkillFile") -> Iterator[Problem]:
    """The description holds something like `<tag>`.

    Clients load the skill from a folder, but an upload to Claude refuses a description with XML tags.
    """
    tag = re.search(r"</?[A-Za-z][^<>]*>", file.text("description"))
    if tag:
        message = f"the description holds {quoted(tag[0])}, which an upload to Claude refuses as an XML tag"
        yield Problem(description_tag, message, "Write it without angle brackets.", *file.place("description"))


@rule("skill-description-dashes", WARNING)
def description_dashes(file: "SkillFile") -> Iterator[Problem]:
    """The description holds ` --- `.

    Claude Code takes the three hyphens for the end of the frontmatter, and cuts the description there.
    """
    text = file.text("description")
    if "---" in text and "---" in text.split():
        message = "the description holds ` --- `"
        hint = "Use a comma or a single dash."
        yield Problem(description_dashes, message, hint, *file.place("description"), harm=clients.CUT_BY_DASHES)


@rule("skill-compatibility-length", WARNING)
def compatibility_length(file: "SkillFile") -> Iterator[Problem]:
    """`compatibility` is longer than 500 characters.

    Clients load the skill, but the Agent Skills specification sets that limit.
    """
    return _too_long(compatibility_length, file, "compatibility", 500, None)


@rule("skill-metadata-type", ERROR)
def metadata_type(file: "SkillFile") -> Iterator[Problem]:
    """`metadata` is not a mapping.

    Bad:

        metadata: platform team

    Good:

        metadata:
          owner: platform team
    """
    node = file.get("metadata")
    if node and node.kind not in (MAPPING, NULL):
        message = f"`metadata` is {node.describe()}, not a mapping"
        hint = "Write indented `key: value` lines below it."
        yield Problem(metadata_type, message, hint, *file.place("metadata"), harm=clients.METADATA_NOT_A_MAPPING)


RULES = (
    name_type,
    name_length,
    name_format,
    description,
    description_length,
    listing_cut,
    description_tag,
    description_dashes,
    compatibility_length,
    metadata_type,
)
