"""The places in Markdown that point to a file of the repository, and the finding of those that are links."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from guard.core.source import Source
from guard.skills.reading.markdown import urls

# What authors write for the skill's own folder, such as `{baseDir}` or `${CLAUDE_SKILL_DIR}`.
_OWN_FOLDER = (
    r"(?i)(?:\./)?(?:\$?\{{1,2} *(?:base_?dir|(?:\w+_)?skill[_-]?(?:dir|root|path)) *\}{1,2}"
    r"|\$(?:\w+_)?skill_(?:dir|root|path)|<skill[-_]?(?:dir|root|path)>)/"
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


class Use(NamedTuple):
    """A place where a skill's text names a file."""

    path: str
    line: int
    column: int
    passage: str  # the text around it; "" if that does not count on the file, as with an example or an output
    is_asked_for: bool  # the text says to read or run it, and does not merely list it


def as_links(plain: Iterable[Iterable[Any]]) -> list[Link]:
    """Back from JSON, which has made lists of the records."""
    return list(map(Link._make, plain))


def without_own_folder(path: str) -> str:
    if not path.removeprefix("./").startswith(("{", "$", "<")):
        return path
    own_folder = re.match(_OWN_FOLDER, path)
    if own_folder:
        return "./" + path[own_folder.end() :]
    return path


def likely_targets(text: str, body_start: int) -> list[str]:
    """Whatever looks like a link's target, found many times quicker than by parsing.

    The target of every real link is among them.
    """
    written = set()
    for found in re.compile(_DESTINATION).finditer(text, body_start):
        if found[1] == "(" or _ends_a_label(text, found.start()):
            written.add(found[2])
    if any(sign in url for url in written for sign in "<(\\&"):  # only the parser reads those rightly
        written = {url for url, _ in urls(text[body_start:])}
    return sorted(set(filter(None, map(_as_path, written))))


def _ends_a_label(text: str, bracket: int) -> bool:
    """As in `[label]: target` at the start of a line, and not in `def f() -> list[str]:`."""
    _, _, line = text[max(bracket - _LONGEST, 0) : bracket].rpartition("\n")
    return line.lstrip(" \t>").startswith("[")


def find_links(source: Source) -> Iterator[Link]:
    """Those in frontmatter do not count."""
    frontmatter = re.match(_FRONTMATTER, source.text)
    body_start = frontmatter.end() if frontmatter else 0
    for url, offset in urls(source.text[body_start:]):
        target = _as_path(url)
        if target:
            yield Link(target, *source.place(body_start + offset))


@lru_cache(maxsize=4096)
def _as_path(url: str) -> str | None:
    if url.startswith(("http:", "https:", "#")):
        return None
    path = url.partition("#")[0].partition("?")[0]
    if not path or len(path) > _LONGEST:
        return None
    path = without_own_folder(path.replace("%7B", "{").replace("%7D", "}"))
    if ":" in path:
        path = re.sub(_LINES, r"\1", path)
    has_scheme = ":" in path.partition("/")[0]
    if has_scheme or path[0] in "/~@":
        return None
    return path


@lru_cache(maxsize=4096)
def is_no_file_name(target: str) -> bool:
    """For a target that leads nowhere: whether it is a placeholder or a web address without its scheme."""
    return bool(re.match(_WEB, target) or re.search(_PLACEHOLDER, target))
