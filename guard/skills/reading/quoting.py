"""Values that were meant as text but lack quotes."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from guard.core import yamlfile
from guard.core.edits import Edit
from guard.core.nodes import Node
from guard.core.rule import Problem
from guard.core.source import Source, UnreadableError
from guard.core.text import shorten
from guard.core.yaml_errors import RepeatError
from guard.skills import clients, form
from guard.skills.reading.doubts import is_only_text
from guard.skills.reading.keys import KNOWN_KEYS, PROSE_KEYS
from guard.skills.reading.quotes import insert, quote

_ENTRY = r"(?m)^ *(?:(?:- +)?(?P<key>[\w.-]+):|(?P<item>-))(?=\s)"  # a key, or a list item that has none
_NO_VALUE = r"[ \t]*(&\S+ *)?(#|\r?\n|\r?\Z)"
_COMMENT_LINE = r"\s*(#+(\s|$)|$)"
_COMMENT_TAIL = r"([ \t]+#[^\r\n]*)?(\r?\n[ \t]+#[^\s#][^\r\n]*)*"
_RESERVED_START = r"[@`%*!&,\[\]{}]|[-?:](\s|$)"
_HINT = "Put the value in quotes."
_HINT_IN_DOUBT = "If all of it is text, put it in quotes. A key, a list item or a comment needs a line of its own."


class Diagnosis(NamedTuple):
    problem: Problem  # with the edits only if they are the one thing that can have been meant
    likeliest: tuple[Edit, ...]


class _Value(NamedTuple):
    """What was written after a key, on its line and on those that are indented below it."""

    head: Source
    key: str  # "-" for a list item
    start: int
    text: str

    @property
    def subject(self) -> str:
        if self.key == "-":
            return "this list item"
        return f"`{self.key}`"

    @property
    def later_lines(self) -> list[str]:
        return self.text.split("\n")[1:]

    def place(self, offset: int = 0) -> tuple[int, int]:
        return self.head.place(self.start + offset)

    def in_quotes(self) -> tuple[Edit, ...]:
        """No edit where that would fold a comment into the text."""
        if any(line.strip() and re.match(_COMMENT_LINE, line) for line in self.later_lines):
            return ()
        return quote(self.head, self.start, self.start + len(self.text))

    def diagnosis(self, problem: Problem) -> Diagnosis:
        first_line, first_column = self.place()
        last_line, last_column = self.place(len(self.text))
        before = self.head.line(first_line)[: first_column - 1]
        after = self.head.line(last_line)[last_column - 1 :]
        if is_only_text(self.key, before, self.text, after):
            return Diagnosis(problem, problem.edits)
        return Diagnosis(problem._replace(hint=_HINT_IN_DOUBT, edits=()), problem.edits)


def cut_by_comment(head: Source, description: Node) -> Iterator[Problem]:
    """An indented line that starts like `#4` is a wrapped description too, while `# note` is a comment."""
    tail = re.compile(_COMMENT_TAIL).match(head.text, description.end)
    if not tail or not tail[0]:
        return
    comment = tail.start() + tail[0].index("#")
    start = description.start
    if not description.text:
        start = comment
    value = _Value(head, "description", start, head.text[start : tail.end()].rstrip())
    yield value.diagnosis(_cut(value, comment - start)).problem


def _cut(value: _Value, comment: int) -> Problem:
    line, column = value.place(comment)
    lost = shorten(value.head.line(line)[column - 1 :].rstrip(), 40)
    message = f"` #` starts a YAML comment, so the description ends before `{lost}`"
    return Problem(form.DESCRIPTION_CUT, message, _HINT, line, column, value.in_quotes(), harm=clients.CUT_BY_COMMENT)


def diagnose(head: Source) -> list[Diagnosis]:
    """For frontmatter that is not YAML: the entries that are at fault on their own, where the cause is plain."""
    return [value.diagnosis(problem) for value in _invalid_values(head) for problem in _diagnose_value(value)]


def _invalid_values(head: Source) -> Iterator[_Value]:
    anchors = set(re.findall(r"&([\w-]+)", head.text))
    done = 0
    for entry in re.finditer(_ENTRY, head.text):
        if entry.start() < done:
            continue
        key = entry["key"] or "-"
        if key not in PROSE_KEYS and re.compile(_NO_VALUE).match(head.text, entry.end()):
            continue  # a nested mapping or list, whose entries come next
        key_start = max(entry.start("key"), entry.start("item"))
        indent = key_start - entry.start()
        rest = re.compile(rf"[^\n]*(?:\n(?:[ \t\r]*\n)* {{{indent + 1}}}[^\n]*)*").match(head.text, entry.end())
        assert rest
        done = rest.end()
        if not _is_yaml(" " * indent + head.text[key_start:done], anchors):
            start = done - len(rest[0].lstrip())
            yield _Value(head, key, start, _without_comments(key, rest[0].strip()))


def _is_yaml(entry: str, anchors: set[str]) -> bool:
    try:
        document = yamlfile.load(Source(entry))
    except UnreadableError:
        alias = re.search(r"[\s\[]\*([\w-]+)", entry)  # whose anchor may stand in another entry
        return alias is not None and alias[1] in anchors
    return all(isinstance(slip, RepeatError) for slip in document.slips)


def _without_comments(key: str, value: str) -> str:
    """In a description, ` #` after other text is taken for text. Anywhere else it starts a comment."""
    lines = value.split("\n")
    while len(lines) > 1 and re.match(_COMMENT_LINE, lines[-1]):
        lines.pop()
    if value.startswith(('"', "'")):
        before, mark, after = lines[-1].rpartition(value[0])
        if mark and re.match(r"\s+# ", after):
            lines[-1] = before + mark
    elif key != "description":
        lines[-1] = re.split(r"\s#(?!\w+\])", lines[-1], maxsplit=1)[0]
    return "\n".join(lines).rstrip()


def _diagnose_value(value: _Value) -> Iterator[Problem]:
    text = value.text
    if not text or text[0] in "|>#" or _is_wrongly_indented(value):
        return
    colon = re.search(r":(\s|$)", text)
    comment = re.search(r"(?<=\s)#", text)
    if text[0] in "\"'":
        yield from _stray_quotes(value)
    elif re.match(_RESERVED_START, text):
        yield from _reserved_start(value)
    elif colon:
        yield _unquoted_colon(value, colon.start())
    elif comment and value.key == "description":
        yield _cut(value, comment.start())


def _is_wrongly_indented(value: _Value) -> bool:
    """Whether the lines below the value are keys of their own, so that quotes are not what it lacks."""
    if value.later_lines and value.key not in PROSE_KEYS and not value.text.startswith(('"', "'")):
        return True
    return any(": " in line and line.strip().partition(": ")[0] in KNOWN_KEYS for line in value.later_lines)


def _unquoted_colon(value: _Value, colon: int) -> Problem:
    harm = clients.COLON_IN_ONE_LINE
    if value.later_lines:
        harm = clients.INVALID_YAML
    message = f"{value.subject} holds an unquoted `: `, which is not valid YAML"
    return Problem(form.UNQUOTED_COLON, message, _HINT, *value.place(colon), value.in_quotes(), harm=harm)


def _reserved_start(value: _Value) -> Iterator[Problem]:
    """An open bracket is a list with a slip in it, and so is one beside a key that takes lists."""
    text = value.text
    is_closed = text.count("[") == text.count("]") and text.count("{") == text.count("}")
    if text[0] in "[{" and not (is_closed and value.key in PROSE_KEYS):
        return
    message = f"{value.subject} starts with `{text[0]}`, which has a meaning in YAML"
    yield Problem(form.NEEDS_QUOTES, message, _HINT, *value.place(), value.in_quotes(), harm=clients.RESERVED_CHARACTER)


def _stray_quotes(value: _Value) -> Iterator[Problem]:
    text = value.text
    mark = text[0]
    quote_or_escape = {'"': r'(?s)\\.|(")', "'": r"''(?!\Z)|(')"}[mark]
    strays = [found.start() for found in re.compile(quote_or_escape).finditer(text, 1) if found[1]]
    if not strays or re.fullmatch(r"(\s+#.*)?", text[strays[0] + 1 :]):
        return  # unclosed, or at fault for something else
    message = f"a stray `{mark}` ends {value.subject} early, which is not valid YAML"
    hint = "Escape the inner quotes, or put the whole value in the other kind."
    edits = _mend_quotes(value, strays)
    yield Problem(form.NEEDS_QUOTES, message, hint, *value.place(strays[0]), edits, harm=clients.INVALID_YAML)


def _mend_quotes(value: _Value, strays: list[int]) -> tuple[Edit, ...]:
    """In `"Sort" means "order"` the first quotes belong to the text. In `"Say "hi" now"` they enclose it."""
    text = value.text
    first = strays[0]
    closes_a_quotation = text[first - 1] not in " \t\n([=" and not text[first + 1].isalnum()
    ends_in_text = strays[-1] < len(text) - 1
    if ends_in_text or (closes_a_quotation and len(strays) % 2):
        if value.key not in PROSE_KEYS:
            return ()  # `"Read", "Write"` is more likely a list
        return value.in_quotes()
    inner = [value.start + stray for stray in strays[:-1]]
    if text[0] == "'":
        return insert(value.head, inner, "'")
    if re.search(r'\\[^"]', text):
        return ()  # nobody can tell whether `C:\temp` was meant to hold a tab
    return insert(value.head, inner, "\\")
