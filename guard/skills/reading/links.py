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

_MAY_LINK = r"\](?:\((?!https?:|#)|:(?!\s*https?:))"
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
    import pyromark  # most files have no relative link, and need no parser

    options = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_FOOTNOTES
    return pyromark.events_with_range(text, options=options)


def find_links(source: Source, body_start: int) -> Iterator[Link]:
    if not re.compile(_MAY_LINK).search(source.text, body_start):
        return
    body = source.text[body_start:]
    raw = body.encode()
    byte = 0
    offset = body_start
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
