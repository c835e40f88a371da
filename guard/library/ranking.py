"""Scoring skills for a query. docs/search.md has the formula, and benchmarks/ranking.py measures it."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from guard.library.index.store import COLUMNS, Row, to_row
from guard.library.index.terms import Query, is_unspaced

MAX_LIFT = 1.5
DEPRECATED_FACTOR = 0.3
_SIMILAR = 1 / 3
_MAX_CORRECTIONS = 3
_ENOUGH = 5000


class Match(NamedTuple):
    row: Row
    parts: dict[str, float]


def matches(db: sqlite3.Connection, text: str, query: Query) -> Iterator[Match]:
    """The skills that hold a word of the query, best first."""
    terms = _spelled(db, query.words)
    values = {"words": _any_of(terms), "phrases": _any_of(list(map(_quote, query.phrases))), "name": text.strip()}
    start = among = ""
    if telling := _telling(db, terms):
        values["telling"] = _any_of(telling)
        holders = (f"SELECT rowid FROM {table} WHERE {table} MATCH :telling" for table in ("head", "body"))
        # The plus keeps SQLite from running the whole match again for each row.
        start, among = f"WITH holders AS ({' UNION '.join(holders)})", "AND +rowid IN holders"
    selects = [
        f"SELECT rowid AS id, -bm25(head, 2, 1) AS a, 0 AS b, 0 AS c, 0 AS d FROM head WHERE head MATCH :words {among}",
        f"SELECT rowid, 0, -1.5 * bm25(body, 2, 1.2, 0.5), 0, 0 FROM body WHERE body MATCH :words {among}",
        "SELECT id, 0, 0, 0, 100 FROM skills WHERE name = :name AND state != 'REGISTERED'",
    ]
    if query.phrases:
        selects.append(
            f"SELECT rowid, 0, 0, -0.7 * bm25(body, 1, 1, 0.5), 0 FROM body WHERE body MATCH :phrases {among}"
        )
    sums = f"{start} SELECT id, sum(a), sum(b), sum(c), sum(d) FROM ({' UNION ALL '.join(selects)}) GROUP BY id"
    for number, *parts in db.execute(f"{sums} ORDER BY sum(a + b + c + d) DESC", values) if terms else ():
        for row in db.execute(f"SELECT {COLUMNS} FROM skills WHERE id = ?", [number]):
            yield Match(to_row(row), dict(zip(("summary", "text", "phrases", "id"), parts, strict=True)))


def _telling(db: sqlite3.Connection, terms: list[str]) -> list[str]:
    """In a large library, the rarest terms, if they are held by skills enough. Only those skills are then scored."""
    if db.execute("SELECT count(*) FROM skills").fetchone()[0] <= _ENOUGH:
        return []
    query = "SELECT term, doc FROM vocabulary WHERE term IN (SELECT value FROM json_each(?))"
    holders = {_quote(word): skills for word, skills in db.execute(query, [json.dumps([t.strip('"') for t in terms])])}
    rarest = sorted(terms, key=lambda term: holders.get(term, 0))
    totals = accumulate(holders.get(term, 0) for term in rarest[:-1])
    return next((rarest[: at + 1] for at, total in enumerate(totals) if total >= _ENOUGH), [])


def lift(words: Sequence[str], lessons: list[tuple[list[str], int]]) -> float:
    """From 1 towards 1.5, with the fetches that followed similar queries."""
    weight = 0.0
    for earlier, fetches in lessons:
        one, other = ({word[:5] for word in each} for each in (words, earlier))
        similarity = len(one & other) / len(one | other)
        weight += fetches * similarity if similarity >= _SIMILAR else 0
    return 1 + (MAX_LIFT - 1) * weight / (weight + 2)


def _quote(word: str) -> str:
    return f'"{word}"'  # a word holds no quote, and inside quotes nothing else is syntax


def _any_of(terms: list[str]) -> str:
    return " OR ".join(dict.fromkeys(terms))


def _occurs(db: sqlite3.Connection, table: str, term: str) -> bool:
    return bool(db.execute(f"SELECT 1 FROM {table} WHERE {table} MATCH ? LIMIT 1", [term]).fetchone())


def _spelled(db: sqlite3.Connection, words: list[str]) -> list[str]:
    """A word that no skill holds is taken for a typo, or else for the start of a word."""
    terms, corrections = [], 0
    for word in words:
        term = _quote(word)
        if is_unspaced(word):
            term += "*" * (len(word) == 1)
        elif 4 <= len(word) <= 24 and word.isalpha() and corrections < _MAX_CORRECTIONS:  # noqa: SIM102
            if not (_occurs(db, "body", term) or _occurs(db, "head", term)):
                corrections += 1
                term = _quote(better) if (better := _correct(db, word)) else term + "*"
        terms.append(term)
    return terms


def _correct(db: sqlite3.Connection, word: str) -> str | None:
    """The most widely used word that is one slip away."""
    letters = set("abcdefghijklmnopqrstuvwxyz" if word.isascii() else word)
    splits = [(word[:at], word[at:]) for at in range(len(word) + 1)]
    slips = {start + letter + end[cut:] for start, end in splits for letter in (*letters, "") for cut in (0, 1)}
    slips.update(start + end[1] + end[0] + end[2:] for start, end in splits[:-2])
    query = "SELECT term FROM vocabulary WHERE term IN (SELECT value FROM json_each(?)) ORDER BY doc DESC, term LIMIT 1"
    found = db.execute(query, [json.dumps(sorted(slip for slip in slips if len(slip) > 3))]).fetchone()
    return found[0] if found else None
