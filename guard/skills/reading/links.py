"""The links in Markdown that name a file of the repository."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from guard.core.source import Source

# What authors write for the skill's own folder, such as `{baseDir}` or `${CLAUDE_SKILL_DIR}`.
OWN_FOLDER = (
    r"(?i:\$?\{{1,2} *(?:base_?dir|(?:\w+_)?skill[_-]?(?:dir|root|path)) *\}{1,2}|\$(?:\w+_)?SKILL_(?:DIR|ROOT|PATH))"
)

_DESTINATION = r"\]([(:])\s*(?!https?:|#)([^\s)\]]+)"
_FRONTMATTER = r"(?s)---[ \t]*\r?\n.*?(?<=\n)---[ \t]*\r?\n"
_LONGEST = 1024  # no path is longer, and the patterns below are not made for more
_LINES = r"(?<=\w)(\.\w+)(:\d+(-\d+)?){1,2}$"  # as in `run.py:12`
_WEB = r"(?i)www\.|[\w.-]+\.((com|org|net|io|dev|ai)(/|$)|(rs|co|gov|edu)/)"
_PLACEHOLDER = (
    r"[{}<>$*|\[\]…]|\.\.\.|%[sd](?![0-9A-Fa-f])|(?i:(^|/)path/to\b|^your[-_])|(?<![A-Za-z])(XXX|NNN|YYYY)"
    r"|(?i:^([\w -]*[-_ ])?(ur[li]|link|href|path|file|(file)?name|source|target|image|permalink|todo|tbd)"
    r"([-_ ][\w -]*|\d*)$)"
)


class Link(NamedTuple):
    target: str  # a path from the file's folder
    line: int
    column: int


def as_links(plain: Iterable[Iterable[Any]]) -> list[Link]:
    """Back from JSON, which has made lists of the records."""
    return list(map(Link._make, plain))


def markdown_events(text: str) -> Iterable[tuple[Any, Any]]:
    """What a CommonMark parser finds, each with its range of bytes."""
    import pyromark  # most runs find no link that looks dead, and need no parser

    options = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_FOOTNOTES
    return pyromark.events_with_range(text, options=options)


def likely_targets(text: str, body_start: int) -> list[str]:
    """Whatever looks like a link's target, found many times quicker than by parsing.

    One that is written in an unusual way comes out wrong, and so looks dead. If none does, no link is dead.
    """
    urls = set()
    for found in re.compile(_DESTINATION).finditer(text, body_start):
        if found[1] == "(" or _ends_a_label(text, found.start()):
            urls.add(found[2])
    return sorted(set(filter(None, map(_as_path, urls))))


def _ends_a_label(text: str, bracket: int) -> bool:
    """As in `[label]: target` at the start of a line, and not in `def f() -> list[str]:`."""
    _, _, line = text[max(bracket - _LONGEST, 0) : bracket].rpartition("\n")
    return line.lstrip(" \t>").startswith("[")


def find_links(source: Source) -> Iterator[Link]:
    """Those in frontmatter do not count."""
    frontmatter = re.match(_FRONTMATTER, source.text)
    offset = frontmatter.end() if frontmatter else 0
    body = source.text[offset:]
    raw = body.encode()
    byte = 0
    for url, start in _urls(body):
        target = _as_path(url)
        if target:
            offset += len(raw[byte:start].decode())
            byte = start
            yield Link(target, *source.place(offset))


def _urls(body: str) -> Iterator[tuple[str, int]]:
    """Of links and images, each with the byte at which it starts."""
    for event, span in markdown_events(body):
        if "Start" not in event or type(event["Start"]) is not dict:
            continue
        link = event["Start"].get("Link") or event["Start"].get("Image")
        if link and link["link_type"] != "Email":
            yield link["dest_url"], span["start"]


@lru_cache(maxsize=4096)
def _as_path(url: str) -> str | None:
    if url.startswith(("http:", "https:", "#")):
        return None
    path = url.partition("#")[0].partition("?")[0]
    if not path or len(path) > _LONGEST:
        return None
    path = path.replace("%7B", "{").replace("%7D", "}")
    if "{" in path or "$" in path:
        path = re.sub(rf"^(\./)?{OWN_FOLDER}/", "./", path)
    if ":" in path:
        path = re.sub(_LINES, r"\1", path)
    has_scheme = ":" in path.partition("/")[0]
    if has_scheme or path[0] in "/~@":
        return None
    return path


def is_no_file_name(target: str) -> bool:
    """For a target that leads nowhere: whether it is a placeholder or a web address without its scheme."""
    return bool(re.match(_WEB, target) or re.search(_PLACEHOLDER, target))
