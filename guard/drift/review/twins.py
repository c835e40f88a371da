"""Descriptions that a change makes nearly the same as another skill's, by the cosine of their TF-IDF vectors."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection
from functools import cache

from guard.drift.blurbs import Blurb

_NEAR = 0.9  # below this, siblings that are alike on purpose are named too

Vector = dict[str, float]


def new_twins(before: dict[str, Blurb], after: dict[str, Blurb], folders: Collection[str]) -> dict[str, list[str]]:
    """For those of `folders` that have any. A crowd of twins is named once, and a copy of a skill is no twin."""
    space = _Space(after)
    found: dict[str, list[str]] = {}
    named: set[str] = set()
    near = cache(space.near)

    @cache
    def under_other_names(blurb: Blurb) -> list[str]:
        return [other for other in near(blurb.description) if after[other].name != blurb.name]

    for folder in sorted(folders):
        if folder in named:
            continue
        twins = under_other_names(after[folder])
        twins = [other for other in twins if not space.are_near(before.get(folder), before.get(other))]
        if twins:
            found[folder] = sorted(twins)
            named.update(twins)
    return found


class _Space:
    def __init__(self, skills: dict[str, Blurb]) -> None:
        self._folders: dict[str, list[str]] = {}  # by description
        for folder, skill in skills.items():
            self._folders.setdefault(skill.description, []).append(folder)
        self._holders: dict[str, list[str]] = defaultdict(list)  # the descriptions, by each of their words
        for text in self._folders:
            for word in set(_words(text)):
                self._holders[word].append(text)
        self._vectors: dict[str, Vector] = {}

    def near(self, description: str) -> list[str]:
        vector = self._vector(description)
        texts = {text for word in _telling(vector) for text in self._holders[word]}
        return [folder for text in texts if self._cosine(description, text) >= _NEAR for folder in self._folders[text]]

    def are_near(self, one: Blurb | None, other: Blurb | None) -> bool:
        if not one or not other:
            return False
        return self._cosine(one.description, other.description) >= _NEAR

    def _cosine(self, one: str, other: str) -> float:
        weights = self._vector(other)
        return sum(weight * weights.get(word, 0) for word, weight in self._vector(one).items())

    def _vector(self, text: str) -> Vector:
        if text not in self._vectors:
            weights = {word: times * self._rarity(word) for word, times in Counter(_words(text)).items()}
            length = math.hypot(*weights.values())
            self._vectors[text] = {word: weight / length for word, weight in weights.items()}
        return self._vectors[text]

    def _rarity(self, word: str) -> float:
        return 1 + math.log((1 + len(self._folders)) / (1 + len(self._holders[word])))


def _telling(vector: Vector) -> set[str]:
    """The heaviest words, so many that a text which has none of them cannot be near."""
    words = set()
    rest = 1.0
    for word in sorted(vector, key=vector.__getitem__, reverse=True):
        if rest < _NEAR**2:
            break
        words.add(word)
        rest -= vector[word] ** 2
    return words


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())
