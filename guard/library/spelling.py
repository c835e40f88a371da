"""From a query's words to the terms of a full-text search, with typos mended."""

import json
import sqlite3

from guard.library.index.terms import is_unspaced

_MAX_CORRECTIONS = 3
_SHORTEST = 4  # letters in a word that may be corrected, or be a correction
_LONGEST = 24


def quote(word: str) -> str:
    return f'"{word}"'  # a word holds no quote, and inside quotes nothing else is syntax


def as_terms(db: sqlite3.Connection, words: list[str]) -> list[str]:
    """A word that no skill holds is taken for a typo, or else for the start of a word."""
    terms = []
    corrections = 0
    for word in words:
        term = quote(word)
        if is_unspaced(word):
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
