"""Ranking names and descriptions that are in no index, as the `summary` part of a search would."""

from collections.abc import Iterable, Iterator

from guard.core import database
from guard.core.text import well_formed
from guard.library import ranking
from guard.library.index.store import Store
from guard.library.index.terms import searchable
from guard.library.query import parse


class Contest:
    """Each entrant is a name and a description, and is known by its place among them. Close it when done."""

    def __init__(self, entrants: Iterable[tuple[str, str]]) -> None:
        self._store = Store.in_memory()
        with database.diagnosed(), self._store.writing():
            self._store.create()
            for number, (name, description) in enumerate(entrants):
                self._store.add_summary(number, searchable(well_formed(name), well_formed(description), ""))

    def ranked(self, prompt: str) -> Iterator[int]:
        """The entrants that hold a word of the prompt, best first."""
        return ranking.by_summary(self._store.db, parse(prompt))

    def close(self) -> None:
        self._store.db.close()
