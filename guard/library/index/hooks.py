"""The index's part in the hooks. Nothing here may block a commit, or fail a checkout."""

from collections.abc import Callable, Collection
from typing import TYPE_CHECKING

from guard.config.loader import Loader
from guard.core.console import say, warn
from guard.core.errors import reason
from guard.core.text import count, some
from guard.library.index.home import Home
from guard.repo.changes import Changes
from guard.repo.git import Repo
from guard.repo.scope import Scope
from guard.repo.snapshots.snapshot import Snapshot
from guard.skills.find import ROOT_SKILL_PARTS, Skills

if TYPE_CHECKING:
    from guard.library.index.indexer import Indexer, Outcome
    from guard.library.index.store import Store
    from guard.repo.snapshots.worktree import WorkTree

_PATIENCE = 10  # seconds that a hook waits for another process to finish with the index


def _look_at(repo: Repo, index: Snapshot, folders: Collection[str]) -> "WorkTree":
    from guard.repo.snapshots.worktree import WorkTree

    return WorkTree(repo, [path for folder in folders for path in ([folder] if folder else ROOT_SKILL_PARTS)], index)


def prepare(repo: Repo, loader: Loader, skills: Skills, changes: Changes) -> Callable[[], None]:
    """Sets git looking at the changed skills while they are checked, and returns the step that reindexes them."""
    home = Home(repo, loader)
    if not home.has_index:
        return lambda: _report(home, lambda indexer: indexer.update()) if skills.all else None
    if not (folders := skills.affected(Scope(skills.snapshot, changes=changes))):
        return lambda: None
    tree = _look_at(repo, skills.snapshot, folders)
    return lambda: _report(home, lambda indexer: indexer.update_folders("", folders, tree))


def refresh_all(repo: Repo, loader: Loader, skills: Skills) -> None:
    """Looks only at folders that hold or held a skill, so a large repository with few skills stays quick."""
    home = Home(repo, loader)

    def update(indexer: "Indexer") -> "Outcome":
        from guard.library.index.scan import Scan

        def scans(store: "Store") -> list[Scan]:
            folders = {*skills.all, *store.seen("")}
            return [Scan(store, "", _look_at(repo, skills.snapshot, folders), loader, folders)] if folders else []

        return indexer.update(scans)

    if skills.all or home.has_index:
        _report(home, update)


def _report(home: Home, update: Callable[["Indexer"], "Outcome"]) -> None:
    from guard.library.index.indexer import Indexer

    try:
        outcome = update(Indexer(home, _PATIENCE))
    except Exception as error:
        warn(f"the skill index was not updated: {reason(error)}")
        return
    groups = (("reindexed", outcome.changed + outcome.added), ("removed", outcome.removed))
    said = [f"{verb} {count(len(rows), 'skill')} ({some([row.name for row in rows])})" for verb, rows in groups if rows]
    if said:
        say("guard: " + ", ".join(said))
