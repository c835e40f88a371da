"""From a query to hits: the best skills, with identical copies as one, and each in its present state."""

from typing import NamedTuple

from guard.core.text import shorten, well_formed
from guard.library import ranking
from guard.library.index import terms
from guard.library.index.disk import is_fresh
from guard.library.index.indexer import Indexer
from guard.library.index.rows import Identity, Row
from guard.library.index.store import Store
from guard.library.records import Hit
from guard.library.states import ARCHIVED, DEPRECATED, STALE
from guard.library.usage import Revision

_DESCRIPTION = 300  # characters in a hit, so that the size of an answer depends on `top` alone


class _Candidate(NamedTuple):
    score: float
    parts: dict[str, float]
    name: str
    copies: list[Row]
    ambiguous: bool = False


class Request(NamedTuple):
    text: str
    top: int
    include_archived: bool = False
    only_relevant: bool = False  # leaves out what scores below the floor, or by its body alone
    session: str = ""


def search(indexer: Indexer, request: Request) -> list[Hit]:
    query = terms.parse(well_formed(request.text))
    best = indexer.read(lambda store: _best(indexer, store, query, request))
    if not best:
        return []
    active: set[Revision] = set()
    with indexer.optional_usage() as usage:
        active = usage.active()
    hits = []
    stale = []
    for candidate in best:
        row = _fresh_copy(indexer, candidate.copies)
        if row:
            state = row.state_given(active)
        else:
            row = candidate.copies[0]
            state = STALE
            stale.append(Revision(row.name, row.revision))
        hits.append(_hit(candidate, row, state, indexer.home.shown(row.path)))
    with indexer.optional_usage() as usage:
        if stale:
            usage.mark_stale(stale)
        usage.suggested([hit.skill_id for hit in hits], query.text, query.words, request.session)
    return hits


def _best(indexer: Indexer, store: Store, query: terms.Query, request: Request) -> list[_Candidate]:
    top = request.top
    floor = 0.0
    if request.only_relevant:
        floor = ranking.floor(store.count())
    found: dict[Identity, _Candidate] = {}
    to_beat = 0.0
    for match in ranking.matches(store.db, query):
        row = match.row
        if match.score < floor or _round(match.score * ranking.MAX_LIFT) < to_beat:
            break
        if row.state == ARCHIVED and not request.include_archived:
            continue
        if request.only_relevant and not match.parts["summary"]:
            continue
        if row.identity in found:
            found[row.identity].copies.append(row)
            continue
        found[row.identity] = _weighed(indexer, match, query)
        # Only now and then, and not for ever: among many equal scores, sorting each time would take long.
        if len(found) % top == 0 and len(found) < 20 * top:
            scores = sorted((candidate.score for candidate in found.values()), reverse=True)
            to_beat = scores[top - 1]
    for candidate in found.values():
        candidate.copies.sort()
    ranked = sorted(found.values(), key=lambda each: (-each.score, each.name, each.copies[0].path))
    return [each._replace(ambiguous=store.is_ambiguous(each.name)) for each in ranked[:top]]


def _weighed(indexer: Indexer, match: ranking.Match, query: terms.Query) -> _Candidate:
    row = match.row
    usage_factor = 1.0
    with indexer.optional_usage() as usage:
        usage_factor = ranking.lift(query.words, usage.lessons(row.name))
    state_factor = 1.0
    if row.state == DEPRECATED:
        state_factor = ranking.DEPRECATED_FACTOR
    parts = {**match.parts, "usage_factor": usage_factor, "state_factor": state_factor}
    return _Candidate(_round(match.score * usage_factor * state_factor), parts, row.name, [row])


def _fresh_copy(indexer: Indexer, copies: list[Row]) -> Row | None:
    """Of identical copies, one that can still be fetched."""
    for row in copies:
        if is_fresh(indexer.home, row):
            return row
    return None


def _hit(candidate: _Candidate, row: Row, state: str, path: str) -> Hit:
    return Hit(
        skill_id=row.name,
        description=shorten(row.description, _DESCRIPTION),
        score=candidate.score,
        state=state,
        path=path,
        revision_id=row.revision_id,
        ambiguous=candidate.ambiguous,
        parts={name: _round(part) for name, part in candidate.parts.items()},
    )


def _round(score: float) -> float:
    """So that the last bits of a sum cannot tell equal skills apart."""
    return float(f"{score:.7g}")
