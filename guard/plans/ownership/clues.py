"""Text that every path of a shape has at one spot.

Two shapes overlap only if, at each spot, the clue of one starts with that of the other. So clues tell most shapes apart
without a comparison.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from guard.plans.ownership.shapes import ANY_CHARACTER, Segment, Shape

_DEEPEST = 64  # segments from each end
_NO_SEGMENT = "-"  # the text of a segment starts with `/`, so that neither starts with the other


class Spot(NamedTuple):
    depth: int  # which segment
    from_end: bool  # whether that counts from the end of the path
    backwards: bool = False  # whether the segment is read from its end
    offset: int = 0  # into the segment


def spots(shape: Shape) -> Iterator[Spot]:
    """Where this shape has a clue: at both ends of each segment whose depth is fixed, and after each `?` there."""
    for from_end, run in ((False, shape[0]), (True, shape[-1][::-1])):
        for depth, segment in enumerate(run[:_DEEPEST]):
            for backwards in (False, True):
                for known in re.finditer(f"[^{ANY_CHARACTER}]+", _fixed_text(segment, backwards)):
                    yield Spot(depth, from_end, backwards, known.start())
        if len(shape) == 1:
            yield Spot(len(run), from_end)


def clue(shape: Shape, spot: Spot) -> str:
    run = shape[0]
    index = spot.depth
    if spot.from_end:
        run = shape[-1]
        index = -1 - spot.depth
    if spot.depth < len(run):
        known, _, _ = _fixed_text(run[index], spot.backwards)[spot.offset :].partition(ANY_CHARACTER)
        return known
    if len(shape) == 1:
        return _NO_SEGMENT
    return ""


def _fixed_text(segment: Segment, backwards: bool) -> str:
    """From the `/` at one end of a segment to its first `*`, or to the `/` at the other end."""
    text = segment[0]
    if backwards:
        text = segment[-1][::-1]
    if len(segment) == 1:
        return f"/{text}/"
    return f"/{text}"
