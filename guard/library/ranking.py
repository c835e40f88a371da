"""Scoring skills for a query. docs/search.md has the formula, and benchmarks/ranking.py measures it."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from guard.library.index.store import COLUMNS, to_row
from guard.library.query import Query, as_terms, quote
from guard.library.rows import Row

MAX_LIFT = 1.5
DEPRECATED_FACTOR = 0.3
_SIMILAR = 1 / 3
_ENOUGH = 5000

_PARTS = ("summary", "text", "phrases", "id")
# Each gives a row's id and those four parts of its score.
_BY_SUMMARY = "SELECT rowid AS id, -bm25(head, 2, 1) AS a, 0 AS b, 0 AS c, 0 AS d FROM head WHERE head MATCH :words"
_BY_TEXT = "SELECT rowid, 0, -1.5 * bm25(body, 2, 1.2, 0.5), 0, 0 FROM body WHERE body MATCH :words"
_BY_PHRASES = "SELECT rowid, 0, 0, -0.7 * bm25(body, 1, 1, 0.5), 0 FROM body WHERE body MATCH :phrases"
_BY_ID = "SELECT id, 0, 0, 0, 100 FROM skills WHERE name = :name AND state != 'REGISTERED'"
_HOLDERS = "SELECT rowid FROM head WHERE head MATCH :telling UNION SELECT rowid FROM body WHERE body MATCH :telling"


class Match(NamedTuple):
    row: Row
    parts: dict[str, float]

    @property
    def score(self) -> float:
        return sum(self.parts.values())


def matches(db: sqlite3.Connection, query: Query) -> Iterator[Match]:
    """The skills that hold a word of the query, best first."""
    terms = as_terms(db, query.words)
    if not terms:
        return
    telling = _telling(db, terms)
    values = {
        "words": _any_of(terms),
        "phrases": _any_of(map(quote, query.phrases)),
        "telling": _any_of(telling),
        "name": query.text.strip(),
    }
    for number, *parts in db.execute(_statement(bool(query.phrases), bool(telling)), values):
        for row in db.execute(f"SELECT {COLUMNS} FROM skills WHERE id = ?", [number]):
            yield Match(to_row(row), dict(zip(_PARTS, parts, strict=True)))


def by_summary(db: sqlite3.Connection, query: Query) -> Iterator[int]:
    """The ids of the rows whose name or description holds a word of the query, best first."""
    if query.words:
        for number, *_ in db.execute(f"{_BY_SUMMARY} ORDER BY a DESC, id", {"words": _any_of(map(quote, query.words))}):
            yield number


def _statement(has_phrases: bool, only_holders: bool) -> str:
    selects = [_BY_SUMMARY, _BY_TEXT]
    if has_phrases:
        selects.append(_BY_PHRASES)
    start = ""
    if only_holders:
        start = f"WITH holders AS ({_HOLDERS})"
        # The plus keeps SQLite from running the whole match again for each row.
        selects = [f"{select} AND +rowid IN holders" for select in selects]
    parts = " UNION ALL ".join([*selects, _BY_ID])
    sums = f"SELECT id, sum(a), sum(b), sum(c), sum(d) FROM ({parts}) GROUP BY id"
    return f"{start} {sums} ORDER BY sum(a + b + c + d) DESC"


def _telling(db: sqlite3.Connection, terms: list[str]) -> list[str]:
    """In a large library, the rarest terms, if they are held by skills enough. Only those skills are then scored."""
    [(skills,)] = db.execute("SELECT count(*) FROM skills")
    if skills <= _ENOUGH:
        return []
    words = [term.strip('"') for term in terms]
    statement = "SELECT term, doc FROM vocabulary WHERE term IN (SELECT value FROM json_each(?))"
    holders = {quote(word): number for word, number in db.execute(statement, [json.dumps(words)])}
    rarest_first = sorted(terms, key=lambda term: holders.get(term, 0))
    telling = []
    total = 0
    for term in rarest_first[:-1]:
        telling.append(term)
        total += holders.get(term, 0)
        if total >= _ENOUGH:
            return telling
    return []


def _any_of(terms: Iterable[str]) -> str:
    return " OR ".join(dict.fromkeys(terms))


def lift(words: Sequence[str], lessons: dict[str, int]) -> float:
    """From 1 towards 1.5, with the fetches that followed similar queries."""
    weight = 0.0
    for earlier, fetches in lessons.items():
        similarity = _similarity(words, earlier.split())
        if similarity >= _SIMILAR:
            weight += fetches * similarity
    return 1 + (MAX_LIFT - 1) * weight / (weight + 2)


def _similarity(words: Sequence[str], others: Sequence[str]) -> float:
    """Five letters stand for a word's stem."""
    stems = {word[:5] for word in words}
    other_stems = {word[:5] for word in others}
    return len(stems & other_stems) / len(stems | other_stems)
