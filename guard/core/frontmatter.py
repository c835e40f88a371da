"""The YAML between the two `---` lines at the top of a Markdown file, with places."""

import re
from typing import NamedTuple

from guard.core import yamlfile
from guard.core.nodes import MAPPING, NULL
from guard.core.source import Source, UnreadableError
from guard.core.yaml_errors import LimitError, RepeatError

MAX_SIZE = 256 << 10

_OPENING = r"---[ \t]*(?:\r?\n|\Z)"
_CLOSING = re.compile(r"\n---[ \t]*(?:\r?\n|\r?\Z)")
_ODD_OPENING = r"[^\S\n]*[\ufeff\u200b]*[-\u2012-\u2015][^\n]*\n\s*[\w-]+:"
_LATE_OPENING = r"\n---[ \t]*\r?\n(?=\s*[\w-]+:)"
_TEMPLATE = "Start the file with `---`, a `name:` line, a `description:` line and `---`."


class FenceError(UnreadableError):
    """No `key: value` lines stand between a `---` on line 1 and another."""


class AbsentError(FenceError):
    """Nothing in the file looks like frontmatter."""


class UnclosedError(FenceError):
    def __init__(self) -> None:
        super().__init__("the frontmatter is never closed", "End it with `---` alone on a line.")


class Parts(NamedTuple):
    head: Source  # from the opening `---` up to the closing one, so that a place in it is that place in the file
    body_start: int


def split(source: Source) -> Parts:
    """Raises FenceError, or LimitError."""
    opening = re.match(_OPENING, source.text)
    if not opening:
        raise _why_no_opening(source)
    closing = _CLOSING.search(source.text, opening.end() - 1)
    if not closing:
        raise UnclosedError
    head = source.text[: closing.start() + 1]
    if len(head.encode()) > MAX_SIZE:
        raise LimitError("the frontmatter is larger than the limit of 256 KiB", "Move text into the body.")
    return Parts(Source(head), closing.end())


def parse(head: Source) -> yamlfile.Document:
    """The root is a mapping or empty, and the slips are repeated keys. Anything else raises UnreadableError."""
    document = yamlfile.load(head)
    for slip in document.slips:
        if not isinstance(slip, RepeatError):
            raise slip
    root = document.root
    if root.kind not in (MAPPING, NULL):
        message = f"the frontmatter is {root.kind}, not `key: value` lines"
        raise FenceError(message, "Put a plain space after each key's colon.", *head.place(root.start))
    return document


def _why_no_opening(source: Source) -> FenceError:
    text = source.text
    if not text.strip():
        return AbsentError("the file is empty", _TEMPLATE)
    if text.startswith("---\r"):
        return FenceError("the lines end with a carriage return alone", "Save the file with LF or CRLF line ends.")
    if text.startswith("<<<<<<<"):
        return FenceError("a merge conflict is unresolved", "Resolve it.")
    if text.startswith("version https://git-lfs"):
        message = "git holds a Git LFS pointer in place of this file"
        return FenceError(message, "Take the file out of LFS in .gitattributes.")
    if re.match(_ODD_OPENING, text):
        message = f"the first line is `{source.line(1)[:40]}`, not `---`"
        return FenceError(message, "Write exactly three hyphens, and nothing else.")
    late = re.search(_LATE_OPENING, text)
    if late:
        line, _ = source.place(late.start() + 1)
        message = f"the frontmatter starts on line {line}, not on line 1"
        return FenceError(message, "Move what stands above it into the body.")
    return AbsentError("there is no frontmatter", _TEMPLATE)
