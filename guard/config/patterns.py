"""Matching paths against gitignore patterns that pathspec has already translated.

A config may list a thousand paths. A pattern is tried, and compiled, only for a path that has one of its plain names.
The lists here are tuples, so that they go into the cache as JSON.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from typing import Any, NamedTuple, Protocol, TypeVar


class Pattern(NamedTuple):
    regex: str
    includes: bool  # or else it takes a path back
    names: Sequence[str]  # segments that every path has which it matches


class _Index:
    """Of numbered entries, each with the names of one of its patterns."""

    def __init__(self, entries: list[tuple[int, Sequence[str]]]) -> None:
        counts = Counter(name for _, names in entries for name in names)
        self._by_name: dict[str, list[int]] = {}
        for number, names in entries:
            rarest = min(names, key=counts.__getitem__, default="")
            self._by_name.setdefault(rarest, []).append(number)

    def candidates(self, path: str) -> list[int]:
        """In their order."""
        names = self._by_name.keys() & ("", *path.split("/"))
        return sorted({number for name in names for number in self._by_name[name]})


class Patterns(tuple[Pattern, ...]):
    @classmethod
    def from_plain(cls, plain: Iterable[Iterable[Any]]) -> "Patterns":
        return cls(map(Pattern._make, plain))

    @cached_property
    def _index(self) -> _Index:
        return _Index([(number, pattern.names) for number, pattern in enumerate(self)])

    def match(self, path: str) -> bool:
        """As in git, the last pattern that matches decides. One that names the path outranks one about its folder."""
        if not self:
            return False
        verdict = False
        was_named = False
        for number in self._index.candidates(path):
            pattern = self[number]
            found = _compiled(pattern.regex).search(path)
            if not found:
                continue
            is_named = found.end() == len(path)
            if is_named or pattern.includes or not was_named:
                verdict = pattern.includes
                was_named = is_named
        return verdict


@cache
def _compiled(regex: str) -> re.Pattern[str]:
    """`re` keeps only 512, and past that would compile each again for every path."""
    return re.compile(regex, re.DOTALL)


class _Limited(Protocol):
    @property
    def paths(self) -> Patterns | None:
        """None for all."""


Entry = TypeVar("Entry", bound=_Limited)


class ByPath(tuple[Entry, ...]):
    """Entries of the config that each hold at some paths."""

    @cached_property
    def _index(self) -> _Index:
        entries: list[tuple[int, Sequence[str]]] = []
        for number, entry in enumerate(self):
            if entry.paths is None:
                entries.append((number, ()))
            else:
                entries += ((number, pattern.names) for pattern in entry.paths)
        return _Index(entries)

    def covering(self, path: str) -> dict[int, Entry]:
        """By their place in the list, and in its order."""
        found = {number: self[number] for number in self._index.candidates(path)}
        return {number: entry for number, entry in found.items() if entry.paths is None or entry.paths.match(path)}
