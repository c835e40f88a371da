"""The two ways to set a review: plain text for a terminal, and Markdown for a pull request or a job summary."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from guard.core.text import printable, shorten
from guard.drift import markdown
from guard.drift.compare import CHANGED, RENAMED, Drift

MOST_ITEMS = 20  # of a section
_WIDTH = 1100  # of one value, which shows a description of the longest that clients accept


class Item(NamedTuple):
    line: str
    details: Sequence[str] = ()


class Section(NamedTuple):
    title: str
    items: list[Item]


class Style(NamedTuple):
    """All of a skill's own text goes through `code` or `prose`."""

    code: Callable[[str], str]
    prose: Callable[[str], str]
    lay_out: Callable[[str, list[Section]], Iterator[str]]

    def heading(self, drift: Drift) -> str:
        if drift.kind == RENAMED:
            return f"{self.code(drift.path)} (was {self.code(drift.origin or '.')})"
        return self.marked(drift.path, drift.kind)

    def marked(self, path: str, kind: str) -> str:
        if kind == CHANGED:
            return self.code(path)
        return f"{self.code(path)} ({kind})"


def first(found: Iterator[Item], most: int = MOST_ITEMS) -> list[Item]:
    items = list(found)
    if len(items) <= most + 1:
        return items
    return [*items[:most], Item(f"... and {len(items) - most:,} more; --json lists them all")]


def _plain(value: str) -> str:
    return printable(shorten(value, _WIDTH))


def _text(headline: str, sections: list[Section]) -> Iterator[str]:
    yield headline
    for section in sections:
        yield from ("", section.title)
        for item in section.items:
            yield f"  {item.line}"
            yield from (f"    {detail}" for detail in item.details)


def _markdown(headline: str, sections: list[Section]) -> Iterator[str]:
    yield from ("## Changes to skills", "", headline)
    for section in sections:
        yield from ("", f"### {section.title}", "")
        for item in section.items:
            yield f"- {item.line}"
            yield from (f"  - {detail}" for detail in item.details)


def _markdown_code(value: str) -> str:
    return markdown.code(_plain(value))


def _markdown_prose(value: str) -> str:
    """In a comment on GitHub, only a code span keeps `@name` from notifying someone and `#1` from being a link."""
    words = []
    for word in _plain(value).split():
        if re.search(r"@\w|#\d", word):
            words.append(markdown.code(word))
        else:
            words.append(markdown.text(word))
    return " ".join(words)


TEXT = Style(_plain, _plain, _text)
MARKDOWN = Style(_markdown_code, _markdown_prose, _markdown)
