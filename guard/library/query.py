"""From what a user typed to the terms of a full-text search, with typos mended."""

import json
import re
import sqlite3
import unicodedata
from itertools import pairwise
from typing import NamedTuple

from guard.core.text import well_formed
from guard.library.index.terms import UNSPACED, folded, may_be_unspaced

_MAX_QUERY = 20_000  # characters
_MAX_WORDS = 64
_STOP_WORDS = frozenset(
    """a about after all also am an and any are as at be because been before being both but by can could d did do does
    doing don for from get give had has have having he help her here him his how i if in into is it its just let like
    ll m make me more most my need no nor not of on once only or other our out over own please re s same she should
    show so some such t tell than that the their them then there these they this those through to too under until up
    us use using ve very want was we were what when where which while who whom why will with would you your""".split()  # noqa: SIM905
)
_MAX_CORRECTIONS = 3
_SHORTEST = 4  # letters in a word that may be corrected, or be a correction
_LONGEST = 24


class Query(NamedTuple):
    text: str
    words: list[str]
    phrases: list[str]  # neighbouring words

    def without(self, unwanted: frozenset[str]) -> "Query":
        words = [word for word in self.words if word not in unwanted]
        phrases = [phrase for phrase in self.phrases if unwanted.isdisjoint(phrase.split())]
        return Query(self.text, words, phrases)


def _is_unspaced(word: str) -> bool:
    return may_be_unspaced(word.encode()) and bool(re.match(UNSPACED, word))


def parse(text: str) -> Query:
    text = well_formed(text)
    tokens = _tokens(folded(text[:_MAX_QUERY]))
    telling = [token for token in tokens if token not in _STOP_WORDS]
    words = list(dict.fromkeys(telling or tokens))
    if len(words) > _MAX_WORDS:  # a long prompt says what it wants at its start or its end
        words = words[: _MAX_WORDS * 3 // 4] + words[-_MAX_WORDS // 4 :]
    kept = set(words)
    phrases = dict.fromkeys(f"{one} {other}" for one, other in pairwise(tokens) if one in kept and other in kept)
    return Query(text, words, list(phrases)[:_MAX_WORDS])


def _tokens(text: str) -> list[str]:
    if not may_be_unspaced(text.encode()):
        return _words(text)
    tokens = []
    for part in re.split(f"({UNSPACED})", text):
        if not _is_unspaced(part):
            tokens += _words(part)
        elif len(part) == 1:
            tokens.append(part)
        else:
            tokens += map("".join, pairwise(part))
    return tokens


def _words(text: str) -> list[str]:
    """Split as the index's tokenizer splits, with marks inside words."""
    text = text.lower()
    marks = "".join(filter(_is_mark, set(text)))
    if marks:
        return re.findall(rf"[^\W_](?:[^\W_]|[{marks}])*", text)
    return re.findall(r"[^\W_]+", text)


def _is_mark(char: str) -> bool:
    return unicodedata.category(char) in ("Mc", "Mn") and char < "\ufe00"


def quote(word: str) -> str:
    return f'"{word}"'  # a word holds no quote, and inside quotes nothing else is syntax


def as_terms(db: sqlite3.Connection, words: list[str]) -> list[str]:
    """A word that no skill holds is taken for a typo, or else for the start of a word."""
    terms = []
    corrections = 0
    for word in words:
        term = quote(word)
        if _is_unspaced(word):
            if len(word) == 1:
                term += "*"
        elif corrections < _MAX_CORRECTIONS and _may_be_a_typo(db, word):
            corrections += 1
            term = _corrected(db, word) or term + "*"
        terms.append(term)
    return terms


def _may_be_a_typo(db: sqlite3.Connection, word: str) -> bool:
    if not word.isalpha() or not _SHORTEST <= len(word) <= _LONGEST:
        return False
    for table in ("body", "head"):
        if db.execute(f"SELECT 1 FROM {table} WHERE {table} MATCH ? LIMIT 1", [quote(word)]).fetchone():
            return False
    return True


def _corrected(db: sqlite3.Connection, word: str) -> str | None:
    """The term for the most widely used word that is one slip away."""
    slips = sorted(slip for slip in _slips(word) if len(slip) >= _SHORTEST)
    among = "SELECT term FROM vocabulary WHERE term IN (SELECT value FROM json_each(?))"
    for (better,) in db.execute(f"{among} ORDER BY doc DESC, term LIMIT 1", [json.dumps(slips)]):
        return quote(better)
    return None


def _slips(word: str) -> set[str]:
    """With one letter added, changed, dropped, or swapped with the next."""
    letters = set(word)
    if word.isascii():
        letters = set("abcdefghijklmnopqrstuvwxyz")
    slips = set()
    for at in range(len(word) + 1):
        start = word[:at]
        end = word[at:]
        slips.add(start + end[1:])
        slips.add(start + end[1:2] + end[:1] + end[2:])
        for letter in letters:
            slips.add(start + letter + end)
            slips.add(start + letter + end[1:])
    return slips
