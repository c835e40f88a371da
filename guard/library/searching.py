"""From a query to hits: the best skills, with identical copies as one, and each in its present state."""

from typing import NamedTuple

from guard.core.text import shorten
from guard.library import ranking
from guard.library.index.disk import is_unchanged
from guard.library.index.home import Home
from guard.library.index.store import Store
from guard.library.query import Query, parse
from guard.library.records import Hit
from guard.library.rows import ACTIVE, ARCHIVED, DEPRECATED, STALE, Row
from guard.library.usage import Usage

_DESCRIPTION = 300  # characters in a hit, so that the size of an answer depends on `top` alone


class _Candidate(NamedTuple):
    score: float
    parts: dict[str, float]
    name: str
    copies: list[Row]


class Request(NamedTuple):
    text: str
    top: int
    include_archived: bool = False
    among: set[str] | None = None  # the paths of the only skills that may be found
    session: str = ""


def search(home: Home, store: Store, request: Request) -> list[Hit]:
    query = parse(request.text)
    best = _best(home.usage, store, query, request)
    if not best:
        return []
    active = home.usage.active_among(row for candidate in best for row in candidate.copies)
    hits = [_hit(home, store, candidate, active) for candidate in best]
    stale = [candidate.copies[0] for candidate, hit in zip(best, hits, strict=True) if hit.state == STALE]
    with home.usage.optional():
        if stale:
            home.usage.mark_stale(stale)
        home.usage.suggested([hit.skill_id for hit in hits], query.text, query.words, request.session)
    return hits


def _best(usage: Usage, store: Store, query: Query, request: Request) -> list[_Candidate]:
    top = request.top
    found: dict[str, _Candidate] = {}
    to_beat = 0.0
    for match in ranking.matches(store.db, query):
        row = match.row
        if _round(match.score * ranking.MAX_LIFT) < to_beat:
            break
        if row.state == ARCHIVED and not request.include_archived:
            continue
        if request.among is not None and row.path not in request.among:
            continue
        if row.identity in found:
            found[row.identity].copies.append(row)
            continue
        found[row.identity] = _weighed(usage, match, query)
        # Only now and then, and not for ever: among many equal scores, sorting each time would take long.
        if len(found) % top == 0 and len(found) < 20 * top:
            scores = sorted((candidate.score for candidate in found.values()), reverse=True)
            to_beat = scores[top - 1]
    for candidate in found.values():
        candidate.copies.sort()
    ranked = sorted(found.values(), key=lambda each: (-each.score, each.name, each.copies[0].path))
    return ranked[:top]


def _weighed(usage: Usage, match: ranking.Match, query: Query) -> _Candidate:
    row = match.row
    usage_factor = 1.0
    with usage.optional():
        usage_factor = ranking.lift(query.words, usage.lessons(row.name))
    state_factor = 1.0
    if row.state == DEPRECATED:
        state_factor = ranking.DEPRECATED_FACTOR
    parts = {**match.parts, "usage_factor": usage_factor, "state_factor": state_factor}
    return _Candidate(_round(match.score * usage_factor * state_factor), parts, row.name, [row])


def _hit(home: Home, store: Store, candidate: _Candidate, active: set[Row]) -> Hit:
    """Of identical copies, it names one that can still be fetched."""
    fresh = next((row for row in candidate.copies if is_unchanged(home, row)), None)
    row = fresh or candidate.copies[0]
    if not fresh:
        state = STALE
    elif row in active:
        state = ACTIVE
    else:
        state = row.state
    return Hit(
        skill_id=row.name,
        description=shorten(row.description, _DESCRIPTION),
        score=candidate.score,
        state=state,
        path=home.shown(row.path),
        revision_id=row.revision_id,
        ambiguous=store.is_ambiguous(row.name),
        parts={name: _round(part) for name, part in candidate.parts.items()},
    )


def _round(score: float) -> float:
    """So that the last bits of a sum cannot tell equal skills apart."""
    return float(f"{score:.7g}")
