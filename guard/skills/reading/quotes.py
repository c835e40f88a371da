"""The smallest edits that put a value in quotes."""

import re
from collections.abc import Iterable

from guard.core.edits import Edit
from guard.core.source import Source


def quote(source: Source, start: int, end: int) -> tuple[Edit, ...]:
    """Quoted text folds its lines as plain text does, so only the quote itself may need an escape."""
    value = source.text[start:end]
    mark = '"'
    if '"' in value or "\\" in value:
        mark = "'"
    inner = [start + found.start() for found in re.finditer(mark, value)]
    return insert(source, [start, *inner, end], mark)


def insert(source: Source, offsets: Iterable[int], text: str) -> tuple[Edit, ...]:
    merged: dict[int, str] = {}
    for offset in offsets:
        merged[offset] = merged.get(offset, "") + text
    return tuple(Edit(*source.place(offset), "", new) for offset, new in merged.items())
