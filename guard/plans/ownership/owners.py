"""Finding the tasks that own a common path, without comparing every pair."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from guard.core.paths import parents
from guard.plans.ownership.patterns import Owned
from guard.plans.ownership.shapes import Shape, overlap, shape_of_path
from guard.plans.ownership.sieve import as_bits, sieve_of


class Stake(NamedTuple):
    """One shape of one entry of a task's `owns`."""

    task: int
    pattern: Owned
    shape: Shape


class Owners:
    """Stakes are numbered, and a set of them is an integer with one bit for each."""

    def __init__(self, owned: Iterable[tuple[int, Owned]]) -> None:
        self._stakes = [Stake(task, pattern, shape) for task, pattern in owned for shape in pattern.shapes]
        self._by_task: dict[int, list[int]] = defaultdict(list)
        self._by_shape: dict[Shape, list[int]] = defaultdict(list)
        self._tasks_by_name: dict[str, list[int]] = defaultdict(list)
        for number, stake in enumerate(self._stakes):
            self._by_task[stake.task].append(number)
            self._by_shape[stake.shape].append(number)
            for name in stake.pattern.named:
                self._tasks_by_name[name].append(stake.task)
        self._sieve = sieve_of(self._by_shape)
        # Many tasks can own the same, and these two see to it that a pair of shapes is still compared once.
        self._shared = {shape: as_bits(numbers) for shape, numbers in self._by_shape.items() if len(numbers) > 1}
        self._known_apart: dict[Shape, int] = {}

    def stakes_of(self, task: int) -> int:
        return as_bits(self._by_task.get(task, ()))

    def first_overlap(self, pattern: Owned, stakes: int) -> Stake | None:
        """One of these stakes that has a path in common with the pattern."""
        for shape in pattern.shapes:
            for stake in self._overlapping(shape, stakes):
                return stake
        return None

    def covering(self, path: str) -> set[int]:
        """The tasks with an entry that `covers` this file."""
        tasks: set[int] = set()
        for name in (path, *parents(path)):
            tasks.update(self._tasks_by_name.get(name, ()))
        for stake in self._overlapping(shape_of_path(path), self._sieve.members):
            tasks.update(self._stakes[number].task for number in self._by_shape[stake.shape])
        return tasks

    def _overlapping(self, shape: Shape, stakes: int) -> Iterator[Stake]:
        """Those of the stakes that overlap `shape`, but only the first of each shape."""
        candidates = self._sieve.narrow(stakes & ~self._known_apart.get(shape, 0), shape)
        while candidates:
            first = candidates & -candidates
            stake = self._stakes[first.bit_length() - 1]
            alike = self._shared.get(stake.shape, first)
            candidates &= ~alike
            if overlap(shape, stake.shape):
                yield stake
            elif shape in self._shared:
                self._known_apart[shape] = self._known_apart.get(shape, 0) | alike
