"""Ruling out, for one path, the shapes that differ only between two wildcards, where the sieve sees nothing.

A path can fit `**/login/**` only if it holds `login`. So each such shape has a needle: the rarest short text that it
fixes somewhere in its middle. Sets of shapes are integers, as in the sieve.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from guard.plans.ownership.shapes import ANY_CHARACTER, Shape
from guard.plans.ownership.sieve import as_bits

_LONGEST = 8  # characters in a needle, which bounds the cuts of a path that are looked up


class Needles:
    def __init__(self, shapes: Iterable[Shape]) -> None:
        texts = [set(_inner_texts(shape)) for shape in shapes]
        counts = Counter(text for each in texts for text in each)
        self._without_needle = as_bits(number for number, each in enumerate(texts) if not each)
        self._needing: dict[str, list[int]] = defaultdict(list)
        for number, each in enumerate(texts):
            if each:
                self._needing[min(each, key=lambda text: (counts[text], -len(text)))].append(number)

    def candidates(self, path: str) -> int:
        """At least the shapes that the path fits."""
        if not self._needing:
            return self._without_needle
        cuts = (path[at : at + length] for at in range(len(path)) for length in range(1, _LONGEST + 1))
        found = self._needing.keys() & cuts
        return self._without_needle | as_bits(number for needle in found for number in self._needing[needle])


def _inner_texts(shape: Shape) -> Iterator[str]:
    """Short cuts of what stands between two `**`, or between two `*` of one name."""
    runs = [run for segments in shape for segment in segments for run in segment[1:-1]]
    runs += (run for segments in shape[1:-1] for segment in segments for run in segment)
    for run in runs:
        for text in filter(None, run.split(ANY_CHARACTER)):
            yield from (text[at : at + _LONGEST] for at in range(0, len(text) - _LONGEST, _LONGEST))
            yield text[-_LONGEST:]
