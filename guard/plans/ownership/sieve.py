"""Ruling out most shapes at once, by the characters that they fix.

Every path of `src/**/test_*.py` has `s` first in its first name, and `y` last in its last. A shape that fixes another
character at one of those spots has no path in common with it. What stands between two gaps, as in `**/login/**`, has no
spot of its own, so it is slid along the shapes that have no gap.

As in `shapes`, one idea serves twice: the shapes' segments at one spot are a sieve of characters. Shapes are numbered,
and a set of them is an integer with one bit for each, so that one operation rules out all that differ at a spot.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from itertools import chain
from typing import Any, Generic, Protocol, TypeVar

from guard.plans.ownership.shapes import ANY_CHARACTER, Segment, Shape

Item = TypeVar("Item", contravariant=True)
Runs = Sequence[Sequence[Item]]  # with a gap between two: a shape, or a segment

# So much of what stands between gaps is slid. For the rest, a comparison is quicker.
_MOST_INNER_RUNS = 8
_MOST_ITEMS = 32  # at the end of a run


def as_bits(numbers: Iterable[int]) -> int:
    bits = 0
    for number in numbers:
        bits |= 1 << number
    return bits


class _Column(Protocol[Item]):
    """The items that some of the shapes, its members, have at one spot."""

    @property
    def members(self) -> int: ...

    def narrow(self, candidates: int, item: Item, /) -> int:
        """Leaves out only members whose item cannot agree with this one."""


class _Characters:
    def __init__(self, numbers: Mapping[str, list[int]]) -> None:
        self._having = {character: as_bits(each) for character, each in numbers.items()}
        self.members = sum(self._having.values())  # no shape has two characters at one spot
        self._fixing = self.members - self._having.get(ANY_CHARACTER, 0)

    def narrow(self, candidates: int, character: str) -> int:
        concerned = candidates & self._fixing
        if not concerned or character == ANY_CHARACTER:
            return candidates
        agreeing = concerned & self._having.get(character, 0)
        return candidates ^ concerned ^ agreeing


class Sieve(Generic[Item]):
    """`numbers` says which shapes have each pattern. `beyond` is an item that none has, and stands past their ends."""

    def __init__(
        self,
        numbers: Mapping[Any, list[int]],
        column_of: Callable[[dict[Item, list[int]]], _Column[Item]],
        beyond: Item,
    ) -> None:
        self._numbers: Mapping[Runs[Item], list[int]] = numbers
        self._column_of = column_of
        self._beyond = beyond

    @cached_property
    def members(self) -> int:
        return as_bits(chain.from_iterable(self._numbers.values()))

    def narrow(self, candidates: int, pattern: Runs[Item]) -> int:
        """Leaves each of the candidates that overlaps the pattern, and few others."""
        for spot, item in self._at_the_ends(pattern):
            if not candidates:
                return 0
            if spot in self._ends:
                candidates = self._ends[spot].narrow(candidates, item)
        if len(pattern) == 1:
            for columns in self._inner:
                concerned = candidates & columns[0].members
                candidates ^= concerned ^ self._fitting_into(pattern[0], concerned, columns)
        for run in _inner_runs(pattern):
            concerned = candidates & self._gapless
            candidates ^= concerned ^ self._holding(run, concerned)
        return candidates

    def _fitting_into(self, items: Sequence[Item], candidates: int, run: list[_Column[Item]]) -> int:
        """Those whose inner run, which these columns hold, may stand somewhere in the items."""
        found = 0
        for start in range(len(items)):
            left = candidates ^ found
            for spot, column in enumerate(run, start):
                if spot == len(items):
                    left &= ~column.members
                if not left & column.members:
                    break
                left = column.narrow(left, items[spot])
            found |= left
        return found

    def _holding(self, run: Sequence[Item], candidates: int) -> int:
        """Those, of some that have no gap, in which the run may stand somewhere."""
        found = 0
        start = 0
        while candidates and start + len(run) in self._ends:
            candidates &= self._ends[start + len(run)].members  # the others are too short
            left = candidates
            for spot, item in enumerate(run, start):
                if not left:
                    break
                left = self._ends[spot].narrow(left, item)
            found |= left
            candidates ^= left
            start += 1
        return found

    def _at_the_ends(self, pattern: Runs[Item]) -> Iterator[tuple[int, Item]]:
        """The items before the first gap and after the last, each with its index, negative for the latter."""
        head = pattern[0]
        tail = pattern[-1]
        if len(pattern) == 1:
            head = (*head, self._beyond)
            tail = (self._beyond, *tail)
        return chain(enumerate(head), enumerate(tail, -len(tail)))

    @cached_property
    def _ends(self) -> dict[int, _Column[Item]]:
        return self._columns(self._at_the_ends)

    @cached_property
    def _inner(self) -> list[list[_Column[Item]]]:
        """The columns of each pattern's first inner run, then those of its second, and so on."""
        most = max((len(_inner_runs(pattern)) for pattern in self._numbers), default=0)
        return [list(self._columns(partial(_in_inner_run, which)).values()) for which in range(most)]

    @cached_property
    def _gapless(self) -> int:
        return as_bits(number for pattern, numbers in self._numbers.items() if len(pattern) == 1 for number in numbers)

    def _columns(self, spots_of: Callable[[Runs[Item]], Iterable[tuple[int, Item]]]) -> dict[int, _Column[Item]]:
        by_spot: dict[int, dict[Item, list[int]]] = defaultdict(lambda: defaultdict(list))
        for pattern, numbers in self._numbers.items():
            for spot, item in spots_of(pattern):
                by_spot[spot][item] += numbers
        return {spot: self._column_of(items) for spot, items in by_spot.items()}


def _inner_runs(pattern: Runs[Item]) -> Runs[Item]:
    return [run[-_MOST_ITEMS:] for run in pattern[1:-1] if run][:_MOST_INNER_RUNS]


def _in_inner_run(which: int, pattern: Runs[Item]) -> Iterable[tuple[int, Item]]:
    runs = _inner_runs(pattern)
    if which < len(runs):
        return enumerate(runs[which])
    return ()


def sieve_of(numbers: Mapping[Shape, list[int]]) -> Sieve[Segment]:
    """No name is empty, and none holds a `/`."""
    return Sieve(numbers, lambda segments: Sieve(segments, _Characters, beyond="/"), beyond=("",))
