"""Reindexing from a hook. Nothing here may block a commit, fail a checkout or stop an agent.

It goes past `Library`, so that a commit does not import search and fetch.
"""

from collections.abc import Callable, Collection

from guard.config.loader import Loader
from guard.core.console import say, warn
from guard.core.errors import reason
from guard.core.text import count, some
from guard.library.index.disk import is_unchanged
from guard.library.index.home import Home
from guard.library.index.store import Store
from guard.library.index.updating import update_part
from guard.library.updates import Update
from guard.repo.git import Repo
from guard.repo.snapshots.snapshot import Snapshot

_PATIENCE = 10  # seconds that a hook waits for another process to finish with the index


def refresh(repo: Repo, loader: Loader, files: Snapshot, folders: Collection[str], and_known: bool = False) -> None:
    """Indexes these folders again and, with `and_known`, all that held a skill. Says in a line what it did."""

    def choose(store: Store) -> set[str]:
        if and_known:
            return {*folders, *store.seen("")}
        return set(folders)

    update = _update(Home(repo, loader, None, _PATIENCE), choose, files)
    if not update:
        return
    said = []
    for verb, skills in (("reindexed", update.changed + update.added), ("removed", update.removed)):
        if skills:
            names = [skill.skill_id for skill in skills]
            said.append(f"{verb} {count(len(names), 'skill')} ({some(names)})")
    if said:
        say("guard: " + ", ".join(said))


def refresh_edited(repo: Repo, loader: Loader, files: Snapshot, edited: set[str], around: set[str]) -> None:
    """Of the skills `around` an edit, only another file was edited. One that is STALE stays so."""
    home = Home(repo, loader, None, _PATIENCE)

    def choose(store: Store) -> set[str]:
        rows = filter(None, map(store.row, around))
        return edited | {row.path for row in rows if is_unchanged(home, row)}

    _update(home, choose, files)


def _update(home: Home, choose: Callable[[Store], set[str]], files: Snapshot) -> Update | None:
    try:
        return update_part(home, "", choose, files)
    except Exception as error:
        warn(f"the skill index was not updated: {reason(error)}")
        return None
