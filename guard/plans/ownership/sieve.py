"""Ruling out most shapes at once, by the characters that they fix.

Every path of `src/**/test_*.py` has `s` first in its first name, and `y` last in its last. A shape that fixes another
character at one of those spots has no path in common with it. Shapes are numbered, and a set of them is an integer
with one bit for each, so that one operation rules out all that differ at a spot.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from guard.plans.ownership.shapes import ANY_CHARACTER, Segment, Shape

_PAST_THE_END: Segment = ("",)  # no name is empty, so this tells a shorter path from a longer one


def as_bits(numbers: Iterable[int]) -> int:
    bits = 0
    for number in numbers:
        bits |= 1 << number
    return bits


class Sieve:
    def __init__(self, shapes: Iterable[Shape]) -> None:
        self._columns: dict[int, _Column] = defaultdict(_Column)
        for number, shape in enumerate(shapes):
            for depth, segment in _fixed_segments(shape):
                self._columns[depth].numbers[segment].append(number)

    def narrow(self, candidates: int, shape: Shape) -> int:
        """Leaves each of the candidates that overlaps `shape`, and few others."""
        for depth, segment in _fixed_segments(shape):
            if candidates and depth in self._columns:
                candidates = self._columns[depth].narrow(candidates, segment)
        return candidates


class _Column:
    """The segments that the shapes have at one depth."""

    def __init__(self) -> None:
        self.numbers: dict[Segment, list[int]] = defaultdict(list)

    @cached_property
    def _fixing(self) -> dict[int, dict[str, int]]:
        """For each offset into the name, and each character, the shapes that fix that character there."""
        fixing: dict[int, dict[str, int]] = defaultdict(lambda: defaultdict(int))
        for segment, numbers in self.numbers.items():
            shapes = as_bits(numbers)
            for offset, character in _fixed_characters(segment):
                fixing[offset][character] |= shapes
        return fixing

    @cached_property
    def _fixing_any(self) -> dict[int, int]:
        # No shape fixes two characters at one offset, so the sum of these sets is their union.
        return {offset: sum(by_character.values()) for offset, by_character in self._fixing.items()}

    def narrow(self, candidates: int, segment: Segment) -> int:
        for offset, character in _fixed_characters(segment):
            concerned = candidates & self._fixing_any.get(offset, 0)
            if concerned:
                agreeing = concerned & self._fixing[offset].get(character, 0)
                candidates ^= concerned ^ agreeing
            if not candidates:
                break
        return candidates


def _fixed_segments(shape: Shape) -> Iterator[tuple[int, Segment]]:
    """Those before the first `**` and after the last, each with its index into a path, negative for the latter."""
    head = shape[0]
    tail = shape[-1]
    if len(shape) == 1:
        head = (*head, _PAST_THE_END)
        tail = (_PAST_THE_END, *tail)
    yield from enumerate(head)
    yield from enumerate(tail, -len(tail))


def _fixed_characters(segment: Segment) -> Iterator[tuple[int, str]]:
    """Those before the first `*` and after the last, each with its index into a name. A `/` stands beyond its ends."""
    head = segment[0]
    tail = segment[-1]
    if len(segment) == 1:
        head = f"{head}/"
        tail = f"/{tail}"
    for text, start in ((head, 0), (tail, -len(tail))):
        for offset, character in enumerate(text, start):
            if character != ANY_CHARACTER:
                yield offset, character
