"""Setting git to work for a command, in the time that click takes to import."""

from contextlib import suppress

from guard.core import startup
from guard.core.errors import GuardError
from guard.repo.git import Lookup


def look_ahead(at: str) -> None:
    """At `startup.WORK_TREE` or `startup.INDEX`. Any error will come again when the command asks for that."""
    with suppress(GuardError, OSError):
        lookup = Lookup()
        from guard.repo.snapshots import blobs, index, worktree  # while git looks for the repository

        repo = lookup.result()
        if not repo:
            return
        startup.keep_started(startup.REPO, ".", repo)
        if at == startup.WORK_TREE:
            startup.keep_started(at, repo.root, worktree.WorkTree(repo))
        else:
            startup.keep_started(at, repo.root, index.Index(repo))
            blobs.start_reader(repo)
