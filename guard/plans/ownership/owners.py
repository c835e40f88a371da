"""Finding the tasks that own a common path, without comparing every pair.

A set of tasks is an integer, with one bit for each task.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from guard.plans.ownership.clues import Spot, clue, spots
from guard.plans.ownership.patterns import Owned
from guard.plans.ownership.shapes import Shape, overlap, shape_of_path, size

_FEW = 4  # shapes that are quicker to compare than to tell apart
_EVERY_TASK = -1


class Clash(NamedTuple):
    task: int
    shape: Shape  # that task's


class Owners:
    def __init__(self, owned: Iterable[tuple[int, Owned]]) -> None:
        self._by_shape: dict[Shape, list[int]] = defaultdict(list)
        self._by_name: dict[str, list[int]] = defaultdict(list)
        for task, pattern in owned:
            for shape in pattern.shapes:
                self._by_shape[shape].append(task)
            for name in pattern.named:
                self._by_name[name].append(task)
        self._shared = {shape: _as_bits(tasks) for shape, tasks in self._by_shape.items() if len(tasks) > 1}
        self._all = _Group(list(self._by_shape), self._tasks)
        self.wasted = 0  # on shapes that no clue told apart and that did not overlap, in pairs of characters

    def clash(self, pattern: Owned, rivals: int) -> Clash | None:
        """One of the `rivals` that owns a path of this pattern."""
        for shape in pattern.shapes:
            for other in self._overlapping(shape, rivals):
                found = self._tasks(other) & rivals
                lowest_bit = found & -found
                return Clash(lowest_bit.bit_length() - 1, other)
        return None

    def covering(self, path: str) -> set[int]:
        """The tasks with an entry that `covers` this file."""
        tasks: set[int] = set()
        for name in accumulate(path.split("/"), "{}/{}".format):
            tasks.update(self._by_name.get(name, ()))
        for shape in self._overlapping(shape_of_path(path), _EVERY_TASK):
            tasks.update(self._by_shape[shape])
        return tasks

    def _tasks(self, shape: Shape) -> int:
        """Bits are not kept for a shape with one owner, since those of all tasks would take quadratic memory."""
        return self._shared.get(shape) or _as_bits(self._by_shape[shape])

    def _overlapping(self, shape: Shape, rivals: int) -> Iterator[Shape]:
        """Narrows the shapes of the rivals by one clue after the other, and compares those that are left."""
        if not rivals:
            return
        own_spots = list(spots(shape))
        todo = [(self._all, 0)]
        while todo:
            group, step = todo.pop()
            if len(group.shapes) <= _FEW:
                yield from self._compare(shape, group, rivals, is_wasteful=step > len(own_spots))
            elif group.tasks & rivals:
                if step < len(own_spots):
                    parts = group.fitting(own_spots[step], clue(shape, own_spots[step]))
                else:
                    parts = group.halves  # so that one without a rival is passed over
                todo += [(part, step + 1) for part in reversed(parts)]

    def _compare(self, shape: Shape, group: "_Group", rivals: int, is_wasteful: bool) -> Iterator[Shape]:
        for other in group.shapes:
            if not self._tasks(other) & rivals:
                continue
            if overlap(shape, other):
                yield other
            elif is_wasteful:
                self.wasted += size(shape) * size(other)


def _as_bits(tasks: list[int]) -> int:
    bits = 0
    for task in tasks:
        bits |= 1 << task
    return bits


class _Group:
    """Some shapes. Its parts are worked out when first asked for, and serve every later question."""

    def __init__(self, shapes: list[Shape], tasks_of: Callable[[Shape], int]) -> None:
        self.shapes = shapes
        self._tasks_of = tasks_of
        self._shelves: dict[Spot, _Shelf] = {}
        self._parts: dict[tuple[Spot, range], _Group] = {}

    @cached_property
    def tasks(self) -> int:
        bits = 0
        for shape in self.shapes:
            bits |= self._tasks_of(shape)
        return bits

    @cached_property
    def halves(self) -> list["_Group"]:
        middle = len(self.shapes) // 2
        return [_Group(self.shapes[:middle], self._tasks_of), _Group(self.shapes[middle:], self._tasks_of)]

    def fitting(self, spot: Spot, wanted: str) -> list["_Group"]:
        """The parts whose clue at this spot starts with the one wanted, or is a start of it."""
        if spot not in self._shelves:
            self._shelves[spot] = _Shelf(self.shapes, spot)
        return [self._part(spot, span) for span in self._shelves[spot].fitting(wanted)]

    def _part(self, spot: Spot, span: range) -> "_Group":
        if len(span) == len(self.shapes):
            return self
        if (spot, span) not in self._parts:
            self._parts[spot, span] = _Group(self._shelves[spot].shapes[span.start : span.stop], self._tasks_of)
        return self._parts[spot, span]


class _Shelf:
    """Shapes in the order of their clues at one spot."""

    def __init__(self, shapes: list[Shape], spot: Spot) -> None:
        clues = [clue(shape, spot) for shape in shapes]
        order = sorted(range(len(shapes)), key=clues.__getitem__)
        self.shapes = [shapes[index] for index in order]
        self._clues = sorted(clues)
        self._lengths = sorted(set(map(len, clues)))

    def fitting(self, wanted: str) -> Iterator[range]:
        spans = [self._span(wanted[:length], "\0") for length in self._lengths if length < len(wanted)]
        spans.append(self._span(wanted, "\U0010ffff"))
        return filter(None, spans)

    def _span(self, start: str, limit: str) -> range:
        """The clues from `start` up to `start + limit`."""
        return range(bisect_left(self._clues, start), bisect_left(self._clues, start + limit))
