"""Whether a change costs a skill the prompts that should reach it, by matching words in names and descriptions.

Matching words puts too few prompts first to pass or fail a skill. As a comparison of before and after it works.
"""

from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from typing import NamedTuple

from guard.drift.blurbs import Blurb
from guard.drift.review.prompts import Prompt
from guard.library.contest import Contest

_LEAST_LOST = 2
_LEAST_SHARE = 3  # one in so many of those that it won


class Routing(NamedTuple):
    prompts: int
    lost: int
    to: list[str]  # the names of the skills that win them now, the one that wins most first


def routing(before: dict[str, Blurb], after: dict[str, Blurb], prompts: dict[str, list[Prompt]]) -> dict[str, Routing]:
    """For the skills that lose enough to matter. `before` has a skill that moved under its new folder."""
    old, new = set(before.values()), set(after.values())
    entrants = sorted(old | new)  # in one contest, a word weighs the same before and after
    found = {}
    with closing(Contest(entrants)) as contest:
        for folder in prompts.keys() & before.keys() & after.keys():
            names = ("", before[folder].name, after[folder].name)
            texts = {prompt.text for prompt in prompts[folder] if prompt.expected in names}
            rankings = (map(entrants.__getitem__, contest.ranked(text)) for text in texts)
            outcomes = [_winners(ranked, old, new) for ranked in rankings]
            won = [winners for winners in outcomes if winners.before == before[folder].name]
            loss = _loss(len(texts), won, after[folder].name)
            if loss:
                found[folder] = loss
    return found


class _Winners(NamedTuple):
    """Names. None where no skill has a word of the prompt."""

    before: str | None
    after: str | None


def _winners(ranked: Iterable[Blurb], old: set[Blurb], new: set[Blurb]) -> _Winners:
    before = after = None
    for blurb in ranked:
        if before is None and blurb in old:
            before = blurb.name
        if after is None and blurb in new:
            after = blurb.name
        if before and after:
            break
    return _Winners(before, after)


def _loss(prompts: int, won: list[_Winners], name: str) -> Routing | None:
    """`won` is about the prompts that the skill won before. `name` is its name now."""
    takers = Counter(winners.after for winners in won if winners.after != name)
    lost = takers.total()
    if lost < _LEAST_LOST or lost * _LEAST_SHARE < len(won):
        return None
    return Routing(prompts, lost, sorted(filter(None, takers), key=lambda taker: (-takers[taker], taker)))
