"""Text that every path of a shape has at one spot. Two shapes overlap only if, at each spot, one's clue starts with the
other's. So clues tell most shapes apart without a comparison."""

from collections.abc import Iterator
from typing import NamedTuple

from guard.plans.ownership.shapes import ANY_CHARACTER, Shape

_DEEPEST = 16
_NO_SEGMENT = "-"  # the clue of a segment starts with `/`, so that neither starts with the other


class Spot(NamedTuple):
    depth: int  # which segment
    from_end: bool  # whether that counts from the end of the path
    backwards: bool  # whether the segment is read from its end


def spots(shape: Shape) -> Iterator[Spot]:
    """Where this shape has a clue."""
    for from_end, run in ((False, shape[0]), (True, shape[-1])):
        for depth in range(min(len(run), _DEEPEST)):
            yield Spot(depth, from_end, backwards=False)
            yield Spot(depth, from_end, backwards=True)
        if len(shape) == 1:
            yield Spot(len(run), from_end, backwards=False)


def clue(shape: Shape, spot: Spot) -> str:
    run = shape[0]
    if spot.from_end:
        run = shape[-1][::-1]
    if spot.depth >= len(run):
        if len(shape) == 1:
            return _NO_SEGMENT
        return ""
    name = ANY_CHARACTER.join(run[spot.depth])
    if spot.backwards:
        name = name[::-1]
    known, _, _ = f"/{name}/".partition(ANY_CHARACTER)
    return known
