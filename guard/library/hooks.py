"""Reindexing from a git hook. Nothing here may block a commit, or fail a checkout."""

from collections.abc import Collection

from guard.config.loader import Loader
from guard.core.console import say, warn
from guard.core.errors import reason
from guard.core.text import count, some
from guard.library.library import Library
from guard.repo.git import Repo
from guard.repo.snapshots.snapshot import Snapshot

PATIENCE = 10  # seconds that a hook waits for another process to finish with the index


def refresh(repo: Repo, loader: Loader, staged: Snapshot, folders: Collection[str], and_known: bool = False) -> None:
    """Runs `Library.reindex`, and says in one line what it did or why it failed."""
    try:
        update = Library.open(repo, loader, patience=PATIENCE).reindex(staged, folders, and_known)
    except Exception as error:
        warn(f"the skill index was not updated: {reason(error)}")
        return
    said = []
    for verb, skills in (("reindexed", update.changed + update.added), ("removed", update.removed)):
        if skills:
            names = [skill.skill_id for skill in skills]
            said.append(f"{verb} {count(len(names), 'skill')} ({some(names)})")
    if said:
        say("guard: " + ", ".join(said))
