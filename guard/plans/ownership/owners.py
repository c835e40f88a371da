"""Finding the tasks that own a common path, without comparing every pair."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from guard.plans.ownership.patterns import ANY, OPTIONAL, WILDCARDS, Owned, overlap

_SEGMENTS = 6  # from each end
_FEW, _MANY = 8, 1500


def _literal_start(tokens: str) -> str:
    return re.split(f"[{WILDCARDS}]", tokens, maxsplit=1)[0]


def _clue(pattern: Owned, kind: int) -> str:
    """Text that every path of the pattern has at one fixed spot: at its start or end, or those of its nth segment.

    Two patterns overlap only if, of each kind of clue, one starts with the other.
    """
    depth, from_end, backwards = kind // 4 - 1, kind & 2, kind & 1
    if depth < 0:  # without the slash of an optional `**/`, which a path need not have
        return _literal_start(pattern.replace(OPTIONAL + ANY + "/", ANY)[::-1] if from_end else pattern)
    fixed = pattern.split(ANY)[-1 if from_end else 0].split("/")[:-1]
    if from_end:
        fixed = fixed[ANY in pattern :][::-1]  # what stands right after a `**` is only the rest of a segment
    if depth >= len(fixed):
        return ""
    return _literal_start((fixed[depth][::-1] if backwards else fixed[depth]) + "/")


class _Shelf:
    """Patterns by one kind of clue."""

    def __init__(self, patterns: Iterable[Owned], kind: int) -> None:
        self.kind = kind
        pairs = sorted((_clue(pattern, kind), pattern) for pattern in patterns)
        self.clues = [clue for clue, _ in pairs]
        self.patterns = [pattern for _, pattern in pairs]
        self.spans: dict[str, range] = {}
        for at, clue in enumerate(self.clues):
            self.spans[clue] = range(self.spans[clue].start if clue in self.spans else at, at + 1)
        self.lengths = sorted(set(map(len, self.spans)))

    def at(self, spans: list[range]) -> Iterator[Owned]:
        return chain.from_iterable(map(self.patterns.__getitem__, span) for span in spans)

    def compatible(self, pattern: Owned) -> list[range]:
        clue = _clue(pattern, self.kind)
        longer = range(self.spans[clue].start, bisect_left(self.clues, clue + "\U0010ffff"))
        shorter = (self.spans.get(clue[:length]) for length in self.lengths if length < len(clue))
        return [longer, *filter(None, shorter)]


class Clash(NamedTuple):
    task: int
    pattern: Owned


class Owners:
    """Sets of tasks are integers, with one bit for each task."""

    def __init__(self, owned: Iterable[tuple[int, Owned]]) -> None:
        self._tasks: dict[Owned, int] = defaultdict(int)
        for task, pattern in owned:
            self._tasks[pattern] |= 1 << task
        self._built: dict[int, _Shelf] = {}
        self._cleared: dict[Owned, int] = {}  # for a pattern, the only tasks that could still clash with it

    def clash(self, pattern: Owned, rivals: int) -> Clash | None:
        """One of the `rivals` that owns a path of this pattern, and the pattern by which it does."""
        if not rivals & self._cleared.get(pattern, -1):
            return None
        possible = 0
        for other in self._candidates(pattern):
            if not (found := self._tasks[other] & rivals):
                possible |= self._tasks[other]
            elif other == pattern or overlap(pattern, other):
                return Clash((found & -found).bit_length() - 1, other)
        if self._tasks[pattern].bit_count() > 1:
            self._cleared[pattern] = possible
        return None

    def _candidates(self, pattern: Owned) -> Iterable[Owned]:
        """Those that the telling kinds of clue leave. Most plans need only the first kind."""
        found: list[tuple[int, int, list[range]]] = []
        for kind in self._kinds:
            if kind not in self._built:
                self._built[kind] = _Shelf(self._tasks, kind)
            spans = self._built[kind].compatible(pattern)
            found.append((sum(map(len, spans)), kind, spans))
            if found[-1][0] <= _FEW:
                # What told this pattern apart is likely to tell the next one apart too.
                self._kinds.insert(0, self._kinds.pop(self._kinds.index(kind)))
                return self._built[kind].at(spans)
        (size, kind, spans), *others = sorted(found, key=lambda each: each[:2])
        best: Iterable[Owned] = self._built[kind].at(spans)
        if size > _MANY:  # these are likely to clash, and then the first one does
            return best
        for other_size, other, other_spans in others:
            if other_size <= _MANY:
                best = filter(set(self._built[other].at(other_spans)).__contains__, best)
        return best

    @cached_property
    def _kinds(self) -> list[int]:
        deepest = min(_SEGMENTS, max(pattern.count("/") for pattern in self._tasks))
        return [0, 2, *range(4, 4 * deepest + 4)]
