"""The fenced code blocks of a Markdown text. A whole parse would take many times longer than this search."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

_MARK = r"(````*|~~~~*)([^\n]*)"
_BEFORE_MARK = r"[ \t>]*(?:(?:[-*+]|\d+[.)]) +)?"  # a fence may stand in a list item or a quotation
_MARKDOWN = ("markdown", "md", "mdx")
_SHELLS = ("sh", "bash", "shell", "zsh", "console", "!")


class Fence(NamedTuple):
    start: int  # of the content
    end: int
    language: str  # in lower case; "" if it names none

    @property
    def is_markdown(self) -> bool:
        return self.language in _MARKDOWN

    @property
    def may_hold_commands(self) -> bool:
        return not self.language or self.language in _SHELLS


class Fences:
    def __init__(self, text: str, start: int) -> None:
        self._text = text
        self._start = start

    def around(self, offset: int) -> Fence | None:
        index = bisect_right(self._all, offset, key=lambda fence: fence.start)
        if index and offset < self._all[index - 1].end:
            return self._all[index - 1]
        return None

    @cached_property
    def _all(self) -> list[Fence]:
        fences = []
        opening = None
        for mark in self._marks():
            if opening and mark[1].startswith(opening[1]) and not mark[2].strip():
                fences.append(_fence(opening, mark.start()))
                opening = None
            elif not opening and "`" not in mark[2]:
                opening = mark
        if opening:
            fences.append(_fence(opening, len(self._text)))
        return fences

    def _marks(self) -> Iterator[re.Match[str]]:
        before_mark = re.compile(_BEFORE_MARK)
        for mark in re.compile(_MARK).finditer(self._text, self._start):
            line_start = self._text.rfind("\n", 0, mark.start()) + 1
            if before_mark.fullmatch(self._text, line_start, mark.start()):
                yield mark


def _fence(opening: re.Match[str], end: int) -> Fence:
    language, *_ = opening[2].lower().split(maxsplit=1) or [""]
    return Fence(opening.end(), end, language)
