"""The edits by which `--fix` mends a file."""

from collections.abc import Iterable
from typing import NamedTuple

from guard.core.source import BOM, Source


class Edit(NamedTuple):
    """A replacement inside one line, so that it holds for any line ends. Column 0 is the byte-order mark."""

    line: int
    column: int
    old: str
    new: str


def edited(source: Source, edits: Iterable[Edit]) -> str:
    """The source's whole text, byte-order mark included, after the edits. One that does not fit is left out."""
    mark = BOM if source.has_bom else ""
    text = mark + source.text
    pieces = []
    done = 0
    for edit in sorted(set(edits)):
        start = len(mark) + source.offset(edit.line, edit.column)
        if start < done or not text.startswith(edit.old, start):
            continue
        pieces.append(text[done:start])
        pieces.append(edit.new)
        done = start + len(edit.old)
    pieces.append(text[done:])
    return "".join(pieces)
