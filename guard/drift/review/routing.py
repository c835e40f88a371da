"""Whether a change costs a skill the prompts that should reach it, by matching words in names and descriptions.

Matching words puts too few prompts first to pass or fail a skill. As a comparison of before and after it works.
"""

from collections import Counter
from contextlib import closing
from typing import NamedTuple

from guard.core import database
from guard.core.text import well_formed
from guard.drift.blurbs import Blurb
from guard.drift.review.prompts import Prompt
from guard.library.index import terms
from guard.library.index.store import Store

_LEAST_LOST = 2
_LEAST_SHARE = 3  # one in so many of those that it won


class Routing(NamedTuple):
    prompts: int
    lost: int
    to: list[str]  # the names of the skills that win them now, the one that wins most first


def routing(before: dict[str, Blurb], after: dict[str, Blurb], prompts: dict[str, list[Prompt]]) -> dict[str, Routing]:
    """For the skills that lose enough to matter. `before` has a skill that moved under its new folder."""
    found = {}
    with closing(Store(database.MEMORY)) as store:
        contest = _Contest(store, set(before.values()), set(after.values()))
        for folder in prompts.keys() & before.keys() & after.keys():
            old, new = before[folder].name, after[folder].name
            texts = {prompt.text for prompt in prompts[folder] if prompt.expected in ("", old, new)}
            won = [winners.after for winners in map(contest.winners, texts) if winners.before == old]
            takers = Counter(name for name in won if name != new)
            lost = takers.total()
            if lost >= _LEAST_LOST and lost * _LEAST_SHARE >= len(won):
                names = sorted(filter(None, takers), key=lambda name: (-takers[name], name))
                found[folder] = Routing(len(texts), lost, names)
    return found


class _Winners(NamedTuple):
    """Names. None where no skill has a word of the prompt."""

    before: str | None
    after: str | None


class _Contest:
    """Both sides share one table, so that a word weighs the same before and after."""

    def __init__(self, store: Store, before: set[Blurb], after: set[Blurb]) -> None:
        self._db = store.db
        self._before = before
        self._after = after
        self._blurbs = sorted(before | after)
        store.create()
        texts = (terms.searchable(well_formed(name), well_formed(text), "") for name, text in self._blurbs)
        rows = ((number, text.name, text.summary) for number, text in enumerate(texts))
        with database.writing(self._db):
            self._db.executemany("INSERT INTO head (rowid, name, summary) VALUES (?, ?, ?)", rows)

    def winners(self, prompt: str) -> _Winners:
        words = " OR ".join(f'"{word}"' for word in terms.parse(prompt).words)
        before = after = None
        if not words:
            return _Winners(before, after)
        query = "SELECT rowid FROM head WHERE head MATCH ? ORDER BY bm25(head, 2, 1), rowid"
        for (number,) in self._db.execute(query, [words]):
            blurb = self._blurbs[number]
            if before is None and blurb in self._before:
                before = blurb.name
            if after is None and blurb in self._after:
                after = blurb.name
            if before and after:
                break
        return _Winners(before, after)
