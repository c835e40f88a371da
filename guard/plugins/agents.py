"""Checking the frontmatter of agents and slash commands, which Claude Code reads as it does a skill's."""

import json
import re
from collections.abc import Iterator

from guard.core.edits import Edit
from guard.core.nodes import NULL, STRING
from guard.core.rule import Problem, Rule
from guard.plugins import rules
from guard.plugins.prompts import Kind
from guard.skills import clients, form
from guard.skills.reading.frontmatter import Frontmatter

_AGENT_LOST = "Claude Code does not load the agent"
_ONE_LINE_VALUE = r"(?m)^([A-Za-z_-]+:[ \t]+)(\S[^\r\n]*)"
_SPECIAL = r"[\[\]{}*&#!|>%@`]|: "
_ALLOWED_TOOLS = r"(?i)allowed[-_]?tools"
_EXAMPLE_LINE = r"(?m)^(?:</?(?:example|commentary)>|user: |assistant: )"
_MEANT_AS_FRONTMATTER = r"(?s)[\s\ufeff\u200b]*(?:<!--(?:(?!-->).)*-->\s*)?(?:--|[\u2012-\u2015]|<{7})"


def check_prompt(kind: Kind, data: bytes | None) -> Iterator[Problem]:
    file = _as_claude_code_reads(data)
    if _has_none(file):
        if kind is Kind.OWN_AGENT:
            hint = "Start it with `---`, `name:`, `description:` and `---`, or move it out of this folder."
            yield Problem(rules.AGENT_NO_FRONTMATTER, f"line 1 starts no frontmatter; {_AGENT_LOST}", hint, 1, 1)
        return
    if kind is Kind.COMMAND:
        yield from _unreadable(file, rules.COMMAND_YAML, "Claude Code drops the command's description and settings")
        return
    if kind is Kind.OWN_AGENT:
        yield from _unreadable(file, rules.AGENT_YAML, _AGENT_LOST)
        yield from _required_fields(file)
    else:
        yield from _unreadable(file, rules.AGENT_YAML, "the agent loses its description, and gets every tool")
    yield from _allowed_tools(file)


def _as_claude_code_reads(data: bytes | None) -> Frontmatter:
    """Where the YAML is invalid, it tries once more with quotes around each one-line value that seems to need them."""
    file = Frontmatter(data)
    if not _harmful(file):
        return file
    requoted = Frontmatter(re.sub(_ONE_LINE_VALUE, _quoted_if_special, file.source.text).encode())
    if _harmful(requoted):
        return file
    return requoted


def _quoted_if_special(entry: re.Match[str]) -> str:
    """A list that is never closed is left a fault: as text it names no tool."""
    key, value = entry.groups()
    is_enclosed = value[0] in "\"'" and value.rstrip()[-1] == value[0]
    is_list = value[0] == "[" and (value.rstrip()[-1] == "]" or "]" not in value)
    if is_enclosed or is_list or value[0] in "|>" or not re.search(_SPECIAL, value):
        return entry[0]
    return key + json.dumps(value)


def _harmful(file: Frontmatter) -> list[Problem]:
    harmful = [problem for problem in file.problems if clients.harms(problem, clients.CLAUDE_CODE)]
    return [problem for problem in harmful if problem.rule is not form.DESCRIPTION_CUT]


def _has_none(file: Frontmatter) -> bool:
    """Unlike a skill, these may start with prose. A `---` further down is then a rule, or part of an example."""
    text = file.source.text
    return file.is_absent or (bool(text) and not re.match(_MEANT_AS_FRONTMATTER, text))


def _unreadable(file: Frontmatter, rule: Rule, outcome: str) -> Iterator[Problem]:
    problems = _harmful(file)
    if any(problem.harm == clients.INVALID_YAML for problem in problems):
        problems = _loose_example(file) or problems
    for problem in problems:
        message = problem.message
        if problem.harm:  # otherwise the file is past one of guard's own limits
            message += f"; {outcome}"
        yield problem._replace(rule=rule, message=message, harm=None, severity=None)


def _loose_example(file: Frontmatter) -> list[Problem]:
    """The usual cause of invalid YAML here. The parser's own complaint would point at some line inside it."""
    found = re.compile(_EXAMPLE_LINE).search(file.source.text, 0, file.body_start)
    if not found:
        return []
    message = "this line of an example is not indented, which is not valid YAML"
    hint = "Write `description: |`, and indent every line of the description below it."
    return [Problem(rules.AGENT_YAML, message, hint, *file.source.place(found.start()), harm=clients.INVALID_YAML)]


def _required_fields(file: Frontmatter) -> Iterator[Problem]:
    if file.root is None:
        return
    for key in ("name", "description"):
        node = file.get(key)
        if node is None or node.kind is NULL or node.value == "":
            yield Problem(rules.AGENT_FIELD, f"there is no `{key}`; {_AGENT_LOST}", "Add one.", *file.place(key))
        elif node.kind is not STRING:
            message = f"`{key}` is {node.describe()}, not text; {_AGENT_LOST}"
            yield Problem(rules.AGENT_FIELD, message, "Put it in quotes.", *file.place(key))


def _allowed_tools(file: Frontmatter) -> Iterator[Problem]:
    name = next((name for name in file.key_names if re.fullmatch(_ALLOWED_TOOLS, name)), None)
    if file.root is None or name is None or file.get("tools"):
        return
    key, _ = file.root.pairs[name]
    line, column = file.key_place(name)
    rename = Edit(line, column, file.head.text[key.start : key.end], "tools")
    message = f"an agent ignores `{name}`, so this one gets every tool"
    yield Problem(rules.AGENT_ALLOWED_TOOLS, message, "Rename it to `tools`.", line, column, (rename,))
