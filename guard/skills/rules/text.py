"""Rules about what a skill's text holds, wherever the skill stands."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from guard.core.rule import ERROR, WARNING, Problem, rule
from guard.core.source import Source
from guard.core.text import decode, quoted

if TYPE_CHECKING:
    from guard.skills.reading.body import Body

_MARKER = r"\n(<{7,}|={7,}|>{7,})(?: (?!SEARCH|REPLACE)([^\s<=>])|(?=\r?\n|\Z))"  # those words mark edits
# A flag is a black flag, the code of a region such as `gbsct` in tags, and a closing tag.
_FLAG = "\U0001f3f4[\U000e0061-\U000e007a]{2}[\U000e0030-\U000e0039\U000e0061-\U000e007a]{1,4}\U000e007f"
_HIDDEN = _FLAG + "|(?P<tags>[\U000e0000-\U000e007f]+)|(?P<override>[\u202d\u202e])"
_HIDDEN_BYTES = (b"\xf3", b"\xe2\x80\xad", b"\xe2\x80\xae")  # in UTF-8: how a tag starts, and the two overrides
_HEAD = 8000  # bytes in which git too looks for the sign of a binary file
_TAG_OFFSET = 0xE0000  # a tag is an ASCII character plus this
_MOST_HIDDEN = 20  # lines that are reported for one file
_BARE_ARGUMENT = r"\$(?<!\\\$)\d(?![\w}]|[.,]\d)"
_HOME = r"(?:/Users/|/home/|:\\Users\\)([A-Za-z][\w.-]*)[/\\]"
_ANYONE = (
    r"(?i)your|user|name|^(me|you|example|foo|alice|bob|jane|john"  # stand-ins
    r"|shared|public|runner|node|app|agent|work|claude|ubuntu|linuxbrew|vscode)$"  # accounts of no one person
)


@rule("skill-conflict", ERROR)
def conflict(body: "Body") -> Iterator[Problem]:
    """The body holds the markers of a merge conflict, outside a code fence.

    Clients load the skill, and the model reads both sides.
    """
    text = body.source.text
    if "<<<<<<<" not in text and ">>>>>>>" not in text:
        return
    lines = re.compile(_MARKER).finditer(text, max(body.start - 1, 0))
    markers = [found for found in lines if not body.fence_around(found.start(1))]
    has_all_three = len({found[1][0] for found in markers}) == 3
    for found in markers:
        signs, label = found.groups()
        is_gits_own = len(signs) == 7 and label  # other lines may be a banner, unless they come as a set
        if signs[0] != "=" and (is_gits_own or has_all_three):
            message = "a merge conflict is unresolved, so the model reads both sides"
            hint = "Resolve it. If it is an example, put it in a code fence."
            yield Problem(conflict, message, hint, *body.source.place(found.start(1)))
            return


@rule("skill-hidden-text", ERROR)
def hidden_text(body: "Body") -> Iterator[Problem]:
    """A skill holds Unicode tag characters or a bidirectional override.

    Tag characters are invisible, and an override shows text in another order, so the model reads what a reviewer
    cannot. Flag emoji, joiners and the usual marks of right-to-left scripts are fine. The skill's other text files are
    read when a change touches them or they are named, and with `--strict`.
    """
    return hidden_in(body.data)


def hidden_in(data: bytes) -> Iterator[Problem]:
    """One problem for each line. A file that is not text has none."""
    # A search for one byte is many times quicker than one for three, and most files end there.
    if not any(sign[-1] in data and sign in data for sign in _HIDDEN_BYTES) or b"\0" in data[:_HEAD]:
        return
    source = Source(decode(data))
    lines: set[int] = set()
    for found in re.finditer(_HIDDEN, source.text):
        line, column = source.place(found.start())
        if not found.lastgroup or line in lines:
            continue
        if found["tags"]:
            spelt = "".join(chr(ord(tag) - _TAG_OFFSET) for tag in found["tags"])
            message = f"invisible tag characters spell {quoted(spelt)}, which the model reads and a reviewer cannot"
        else:
            message = f"the override U+{ord(found[0]):04X} shows this text in another order than the model reads it"
        yield Problem(hidden_text, message, "Find out where it came from, and delete it.", line, column)
        lines.add(line)
        if len(lines) == _MOST_HIDDEN:
            return


@rule("skill-example-runs", WARNING)
def example_runs(body: "Body") -> Iterator[Problem]:
    """A `!` and a command in backticks stand in a code fence that is marked as Markdown.

    That looks like an example, but Claude Code runs such a command wherever it stands, each time that it loads the
    skill. If the command fails, so does the skill.
    """
    for command in body.powers.commands:
        fence = body.fence_around(body.source.offset(command.line, command.column))
        if fence and fence.is_markdown:
            message = f"Claude Code runs {quoted(command.text)} on loading the skill, although it stands in an example"
            hint = "Move the example to a file of its own, or put a space after the `!`."
            yield Problem(example_runs, message, hint, command.line, command.column)


@rule("skill-bare-argument", WARNING, strict_only=True)
def bare_argument(body: "Body") -> Iterator[Problem]:
    """The body holds a bare `$1`, in a skill that declares no arguments.

    When the skill is called with arguments, Claude Code puts one of them there. `$1.50`, `{print $2}` and `\\$1` are
    left alone, as is a skill with `argument-hint` or `arguments`. Only the first is reported.
    """
    if body.file.get("argument-hint") or body.file.get("arguments"):
        return
    text = body.source.text
    for found in re.compile(_BARE_ARGUMENT).finditer(text, body.start):
        before = text[max(found.start() - 80, 0) : found.start()].rpartition("\n")[2]
        if "awk" in before or "{print" in before:
            continue
        message = f"Claude Code replaces `{found[0]}` when the skill is called with arguments"
        hint = f"Write `\\{found[0]}`, or add an `argument-hint` if that is meant."
        yield Problem(bare_argument, message, hint, *body.source.place(found.start()))
        return


@rule("skill-home-path", WARNING, strict_only=True)
def home_path(body: "Body") -> Iterator[Problem]:
    """The body names one person's home folder, such as `/Users/dana/`.

    It is not there on anyone else's machine. Only the first is reported.
    """
    text = body.source.text
    if "Users" not in text and "/home/" not in text:
        return
    for found in re.compile(_HOME).finditer(text, body.start):
        is_inside_a_path = found[0].startswith("/") and re.match(r"[\w.})\]]", text[found.start() - 1])
        if not is_inside_a_path and not re.search(_ANYONE, found[1]):
            message = f"the home folder of {quoted(found[1])} is on one machine only"
            hint = "Start the path with `~/`, or from the skill's folder."
            yield Problem(home_path, message, hint, *body.source.place(found.start()))
            return


RULES = (conflict, hidden_text, example_runs, bare_argument, home_path)
