"""The one object that serves search and fetch to the command line, the shell, MCP and HTTP."""

import os
import time
from collections import Counter
from typing import Any

from guard.core.errors import RefusedError
from guard.core.text import nearest, quoted, shorten, some, well_formed
from guard.library import ranking
from guard.library.index import terms
from guard.library.index.home import Home
from guard.library.index.indexer import Indexer
from guard.library.index.scan import read_skill, revision_of, signature
from guard.library.index.store import Row, Store
from guard.library.states import ACTIVE, ARCHIVED, DEPRECATED, INDEXED, REGISTERED, STALE, STATES
from guard.library.usage import USED, Tally
from guard.skills.find import SKILL_FILE

Json = dict[str, Any]
Ranked = tuple[float, list[Row], dict[str, float]]  # a score, the identical copies that have it, and its parts
TOP, MAX_TOP, MIN_SEARCHES = 5, 1000, 5
_DESCRIPTION = 300  # characters in a hit, so that the size of an answer depends on `top` alone
_REVISION = 16
_RARELY = 0.05


class UnknownSkillError(RefusedError):
    """No skill has that id or path."""


class Library:
    def __init__(self, home: Home) -> None:
        self.home = home
        self.indexer = Indexer(home)

    def search(
        self, text: str, top: int = TOP, include_archived: bool = False, explain: bool = False, session: str = ""
    ) -> list[Json]:
        text = well_formed(text)
        query = terms.parse(text)

        def rank(store: Store) -> tuple[list[Ranked], set[str]]:
            best = self._rank(store, text, query, top, include_archived)
            return best, {copies[0].name for _, copies, _ in best if store.is_ambiguous(copies[0].name)}

        best, ambiguous = self.indexer.read(rank)
        active = self._active()
        hits, stale = [], []
        for score, copies, parts in best:
            # Of identical copies, show one that can still be fetched.
            fresh = next((row for row in copies if self._is_fresh(row)), None)
            row = fresh or copies[0]
            stale += [] if fresh else [(row.name, row.revision)]
            hits.append(
                {
                    "skill_id": row.name,
                    "description": shorten(row.description, _DESCRIPTION),
                    "score": score,
                    "state": _state(row, active) if fresh else STALE,
                    "path": self.home.shown(row.path),
                    "revision_id": row.revision[:_REVISION],
                    **({"ambiguous": True} if row.name in ambiguous else {}),
                    **({"explain": {name: _round(part) for name, part in parts.items()}} if explain else {}),
                }
            )
        with self.indexer.optional_usage() as usage:
            if stale:
                usage.mark(STALE, stale)
            if hits:
                usage.suggested((copies[0].name for _, copies, _ in best), text, query.words, session)
        return hits

    def _rank(self, store: Store, text: str, query: terms.Query, top: int, include_archived: bool) -> list[Ranked]:
        found: dict[tuple[str, str, str], Ranked] = {}
        floor = 0.0
        for row, parts in ranking.matches(store.db, text, query):
            base = sum(parts.values())
            if _round(base * ranking.MAX_LIFT) < floor:
                break
            if row.state == ARCHIVED and not include_archived:
                continue
            if row.identity in found:
                found[row.identity][1].append(row)
                continue
            lessons = []
            with self.indexer.optional_usage() as usage:
                lessons = usage.lessons(row.name)
            factors = {
                "usage_factor": ranking.lift(query.words, lessons),
                "state_factor": ranking.DEPRECATED_FACTOR if row.state == DEPRECATED else 1.0,
            }
            score = _round(base * factors["usage_factor"] * factors["state_factor"])
            found[row.identity] = score, [row], parts | factors
            if len(found) % top == 0 and len(found) < 20 * top:
                floor = sorted((each[0] for each in found.values()), reverse=True)[top - 1]
        for _, copies, _ in found.values():
            copies.sort()
        return sorted(found.values(), key=lambda each: (-each[0], each[1][0].name, each[1][0].path))[:top]

    def find(self, name: str) -> list[Row]:
        """The skill that an id or a folder's path names, with its identical copies."""
        return self.indexer.read(lambda store: self._find(store, name))

    def _find(self, store: Store, name: str) -> list[Row]:
        rows = store.rows("name = ?", well_formed(name))
        if len({row.identity for row in rows}) == 1:
            return rows
        folder = os.path.dirname(name) if os.path.basename(name) == SKILL_FILE else name
        for start in (self.home.root, os.getcwd()) if name and (not rows or "/" in name) and "\0" not in name else ():
            path = os.path.join(start, folder)
            if row := store.row(self.home.stored(os.path.normpath(path))) or store.row(
                self.home.stored(os.path.realpath(path))
            ):
                return [row]
        if rows:
            paths = [as_path(self.home.shown(row.path)) for row in rows]
            raise RefusedError(f"{quoted(name)} names skills that differ; give one of these paths: {some(paths, 50)}")
        close = nearest(name, (known for (known,) in store.db.execute("SELECT name FROM skills")), 0.8)
        advice = (
            f"did you mean {quoted(close)}?" if close else "search for it, or run `guard skills index` if it is new"
        )
        raise UnknownSkillError(f"no skill is named {quoted(name)}; {advice}")

    def fetch(
        self, name: str, revision: str | None = None, include_archived: bool = False, context: str = ""
    ) -> tuple[Json, bytes]:
        """Exactly the bytes that were indexed, and what they are. Raises RefusedError otherwise."""
        copies = self.find(name)
        row = copies[0]
        if row.state == REGISTERED:
            raise RefusedError(f"{quoted(name)} cannot be loaded: {row.problem}")
        if row.state == ARCHIVED and not include_archived:
            raise RefusedError(f"{quoted(name)} is archived; pass --include-archived to fetch it anyway")
        if revision is not None and not (len(revision) >= 4 and row.revision.startswith(revision)):
            raise RefusedError(f"{quoted(name)} is at revision {row.revision[:_REVISION]}, not {quoted(revision)}")
        for row in copies:
            if (data := read_skill(self.home, row)) is not None and revision_of(data) == row.revision:
                state = ACTIVE if row.state == INDEXED else None
                with self.indexer.optional_usage() as usage:
                    usage.fetched(row.name, row.revision, state, context, terms.parse(context).words)
                about = {"skill_id": row.name, "state": state or row.state, "path": self.home.shown(row.path)}
                return about | {"revision_id": row.revision[:_REVISION]}, data
        with self.indexer.optional_usage() as usage:
            usage.mark(STALE, [(row.name, row.revision)])
        raise RefusedError(
            f"{quoted(name)} is STALE: it changed on disk since it was indexed; run `guard skills index`"
        )

    def use(self, name: str) -> str:
        """Records that a skill was of use, and returns its id."""
        skill = self.find(name)[0].name
        self.indexer.usage.record(USED, [skill])
        return skill

    def stats(self, events: int = 10) -> Json:
        rows = self.indexer.read(Store.rows)
        usage = self.indexer.usage
        active, tallies = usage.marked(ACTIVE), usage.tallies()
        states = Counter(_state(row, active) if self._is_unchanged(row) else STALE for row in rows)
        return {
            "version": 1,
            "skills": len(rows),
            "states": {state: states[state] for state in STATES},
            "events": {
                kind.upper(): sum(tally[at] for tally in tallies.values()) for at, kind in enumerate(Tally._fields)
            },
            "recent": [
                {"time": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(at)), "event": kind, "skill_id": skill}
                for at, kind, skill, _ in usage.recent(events)
            ],
        }

    def graveyard(self, min_searches: int = MIN_SEARCHES) -> list[Json]:
        """Skills that are often suggested, and fetched after fewer than one suggestion in twenty."""
        rows = {row.name: row for row in self.indexer.read(Store.rows)[::-1] if row.state != ARCHIVED}
        return [
            {"skill_id": name, "path": self.home.shown(rows[name].path), **tally._asdict()}
            for name, tally in sorted(self.indexer.usage.tallies().items(), key=lambda item: (-item[1].suggested, item))
            if name in rows and tally.suggested >= min_searches and tally.fetched < tally.suggested * _RARELY
        ]

    def _active(self) -> set[tuple[str, str]]:
        with self.indexer.optional_usage() as usage:
            return usage.marked(ACTIVE)
        return set()

    def _is_fresh(self, row: Row) -> bool:
        return revision_of(read_skill(self.home, row)) == row.revision

    def _is_unchanged(self, row: Row) -> bool:
        """Like `_is_fresh`, without reading a whole library."""
        stat = signature(os.path.join(self.home.base, row.path, SKILL_FILE))
        return bool(stat and stat == row.stat) or self._is_fresh(row)


def as_path(shown: str) -> str:
    """So that a top-level folder is not taken for an id."""
    return shown if "/" in shown else f"./{shown}"


def _state(row: Row, active: set[tuple[str, str]]) -> str:
    return ACTIVE if row.state == INDEXED and (row.name, row.revision) in active else row.state


def _round(score: float) -> float:
    """So that the last bits of a sum cannot tell equal skills apart."""
    return float(f"{score:.7g}")
