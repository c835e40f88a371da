"""Sets of paths, and whether two of them have a path in common.

One idea serves twice: a wildcard is a gap between fixed runs. A segment is runs of characters with `*` between them,
and a shape is runs of segments with `**` between them.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

Segment = tuple[str, ...]
Shape = tuple[tuple[Segment, ...], ...]
Item = TypeVar("Item")

ANY_CHARACTER = "\0"  # stands for `?`, since no name can hold it


def shape_of_glob(glob: str, below: Sequence[str] = ()) -> Shape:
    """`below` are the names of a folder to start from. A `**` is a segment of its own, and may stand for none."""
    runs: list[list[Segment]] = [[(name,) for name in below]]
    for segment in filter(None, glob.split("/")):
        if segment == "**":
            runs.append([])
        else:
            runs[-1].append(tuple(segment.replace("?", ANY_CHARACTER).split("*")))
    return tuple(map(tuple, runs))


def shape_of_path(path: str) -> Shape:
    return shape_of_glob("", below=path.split("/"))


def overlap(first: Shape, second: Shape) -> bool:
    return _meet(first, second, _share_a_name)


def _share_a_name(first: Segment, second: Segment) -> bool:
    return first == second or _meet(first, second, _share_a_character)


def _share_a_character(first: str, second: str) -> bool:
    return first == second or ANY_CHARACTER in (first, second)


def _meet(
    first: Sequence[Sequence[Item]], second: Sequence[Sequence[Item]], agree: Callable[[Item, Item], bool]
) -> bool:
    """Whether some sequence fits both. Each is given as its runs, with a gap of any length between two."""

    def all_agree(these: Iterable[Item], those: Iterable[Item]) -> bool:
        return all(map(agree, these, those))

    if not all_agree(first[0], second[0]) or not all_agree(reversed(first[-1]), reversed(second[-1])):
        return False
    if len(first) > 1 and len(second) > 1:
        return True  # whatever each has in its middle fits into a gap of the other
    if len(first) == len(second) == 1:
        return len(first[0]) == len(second[0])
    [fixed], (head, *middle, tail) = sorted((first, second), key=len)
    start = len(head)
    end = len(fixed) - len(tail)
    for run in middle:  # the earliest place for each run leaves the most room for the next
        while start + len(run) <= end and not all_agree(run, fixed[start : start + len(run)]):
            start += 1
        start += len(run)
    return start <= end
