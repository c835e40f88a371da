"""Reindexing from a hook. Nothing here may block a commit, fail a checkout or stop an agent."""

from collections.abc import Collection

from guard.config.loader import Loader
from guard.core.console import say, warn
from guard.core.errors import reason
from guard.core.text import count, some
from guard.library.library import Library
from guard.library.records import Update
from guard.repo.git import Repo
from guard.repo.snapshots.snapshot import Snapshot

_PATIENCE = 10  # seconds that a hook waits for another process to finish with the index


def refresh_quietly(
    repo: Repo, loader: Loader, files: Snapshot, folders: Collection[str], and_known: bool = False
) -> Update | None:
    """Runs `Library.reindex`. A failure is only a warning."""
    try:
        return Library.open(repo, loader, patience=_PATIENCE).reindex(files, folders, and_known)
    except Exception as error:
        warn(f"the skill index was not updated: {reason(error)}")
        return None


def refresh(repo: Repo, loader: Loader, files: Snapshot, folders: Collection[str], and_known: bool = False) -> None:
    """The same, with a line that says what it did."""
    update = refresh_quietly(repo, loader, files, folders, and_known)
    if not update:
        return
    said = []
    for verb, skills in (("reindexed", update.changed + update.added), ("removed", update.removed)):
        if skills:
            names = [skill.skill_id for skill in skills]
            said.append(f"{verb} {count(len(names), 'skill')} ({some(names)})")
    if said:
        say("guard: " + ", ".join(said))
