"""The fenced code blocks of a Markdown text. A whole parse would take ten times as long as this search."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_MARK = r"(````*|~~~~*)([^\n]*)"
_LEAD = r"[ \t>]*(?:(?:[-*+]|\d+[.)]) +)?"  # a fence may stand in a list item or a quotation
_SLACK = 3  # spaces by which a mark may be indented
_UNQUOTED_LINE = r"\n *[^ >]"
_UNINDENTED_LINE = r"\n\S"
_SHELLS = ("sh", "bash", "shell", "zsh", "console", "shell-session", "terminal", "powershell", "!")


class Fence(NamedTuple):
    start: int  # of the content
    end: int
    language: str  # in lower case; "" if it names none

    @property
    def is_shell(self) -> bool:
        return self.language in _SHELLS

    @property
    def is_markdown(self) -> bool:
        return self.language in ("markdown", "md", "mdx")


class _Mark:
    """A line that may open or close a fence."""

    def __init__(self, lead: str, found: re.Match[str]) -> None:
        self.lead = lead
        self.signs = found[1]
        self.info = found[2].strip()
        self.start = found.start() - len(lead)
        self.end = found.end()

    def closes(self, opening: "_Mark") -> bool:
        is_level = len(self.lead) <= len(opening.lead) + _SLACK and self.lead.count(">") == opening.lead.count(">")
        return is_level and self.signs.startswith(opening.signs) and not self.info

    def fence(self, end: int) -> Fence:
        language, *_ = self.info.lower().split(maxsplit=1) or [""]
        return Fence(self.end, end, language)


def fences(text: str, start: int) -> Iterator[Fence]:
    opening = None
    searched = start
    for mark in _marks(text, start):
        if opening:
            end = _end_of_container(text, opening, searched, mark.end)
            if end is not None:
                yield opening.fence(end)
                opening = None
        searched = mark.end
        if opening and mark.closes(opening):
            yield opening.fence(mark.start)
            opening = None
        elif not opening and "`" not in mark.info:
            opening = mark
    if opening:
        yield opening.fence(_end_of_container(text, opening, searched, len(text)) or len(text))


def _marks(text: str, start: int) -> Iterator[_Mark]:
    lead = re.compile(_LEAD)
    for found in re.compile(_MARK).finditer(text, start):
        line_start = text.rfind("\n", 0, found.start()) + 1
        if lead.fullmatch(text, line_start, found.start()):
            yield _Mark(text[line_start : found.start()], found)


def _end_of_container(text: str, opening: _Mark, start: int, end: int) -> int | None:
    """A fence in a quotation or a list item ends with that, if this stretch of the text holds its end."""
    if ">" in opening.lead:
        pattern = _UNQUOTED_LINE
    elif len(opening.lead) > _SLACK:
        pattern = _UNINDENTED_LINE
    else:
        return None
    line = re.compile(pattern).search(text, start, end)
    if line is None:
        return None
    return line.start()
