"""Finding the skill that an id or a path names, and loading it."""

import os

from guard.core.errors import RefusedError
from guard.core.text import nearest, quoted, some, well_formed
from guard.library.errors import StaleError, UnknownSkillError
from guard.library.index.disk import read_skill, revision_of
from guard.library.index.home import Home
from guard.library.index.store import Store
from guard.library.query import parse
from guard.library.records import Fetched, as_path
from guard.library.rows import ACTIVE, ARCHIVED, INDEXED, REGISTERED, Row
from guard.skills import SKILL_FILE

_SHORTEST_REVISION = 4


def copies_of(home: Home, store: Store, name: str) -> list[Row]:
    """The skill that an id or a folder's path names, with its identical copies."""
    namesakes = store.named(well_formed(name))
    if len({row.identity for row in namesakes}) == 1:
        return namesakes
    if not namesakes or "/" in name:
        row = _at_path(home, store, name)
        if row:
            return [row]
    if namesakes:
        paths = [as_path(home.shown(row.path)) for row in namesakes]
        raise RefusedError(f"{quoted(name)} names skills that differ; give one of these paths: {some(paths, 50)}")
    advice = "search for it, or run `guard skills index` if it is new"
    close = nearest(name, store.names(), 0.8)
    if close:
        advice = f"did you mean {quoted(close)}?"
    raise UnknownSkillError(f"no skill is named {quoted(name)}; {advice}")


def _at_path(home: Home, store: Store, path: str) -> Row | None:
    if not path or "\0" in path:
        return None
    if os.path.basename(path) == SKILL_FILE:
        path = os.path.dirname(path)
    for start in (home.root, os.getcwd()):
        for resolve in (os.path.normpath, os.path.realpath):
            row = store.row(home.stored(resolve(os.path.join(start, path))))
            if row:
                return row
    return None


def load(home: Home, copies: list[Row], name: str, context: str) -> Fetched:
    """The first copy that is on disk as it was indexed. `name` is how the user asked for it."""
    for row in copies:
        data = read_skill(home, row)
        if data is None or revision_of(data) != row.revision:
            continue
        with home.usage.optional():
            home.usage.fetched(row, context, parse(context).words)
        state = ACTIVE if row.state == INDEXED else row.state
        return Fetched(row.name, state, home.shown(row.path), row.revision_id, data.decode())
    with home.usage.optional():
        home.usage.mark_stale(copies)
    raise StaleError(name)


def refuse_unwanted(row: Row, name: str, revision: str | None, include_archived: bool) -> None:
    if row.state == REGISTERED:
        raise RefusedError(f"{quoted(name)} cannot be loaded: {row.problem}")
    if row.state == ARCHIVED and not include_archived:
        raise RefusedError(f"{quoted(name)} is archived; pass --include-archived to fetch it anyway")
    if revision is None:
        return
    if len(revision) < _SHORTEST_REVISION or not row.revision.startswith(revision):
        raise RefusedError(f"{quoted(name)} is at revision {row.revision_id}, not {quoted(revision)}")
