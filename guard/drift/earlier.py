"""The skills as they were before a change."""

from contextlib import suppress

from guard.config.context import Context
from guard.config.loader import Loader
from guard.config.model import NAME, Config
from guard.core.errors import UsageError
from guard.repo.listing import Listing
from guard.repo.scope import Scope
from guard.repo.snapshots.snapshot import Snapshot, Stored
from guard.repo.snapshots.worktree import WorkTree
from guard.skills.find import Skills


def earlier_config(scope: Scope, config: Config, loader: Loader) -> Config:
    """`config` is the present one. An earlier one that cannot be read counts as none."""
    if loader.file or NAME not in (scope.changes or {}):
        return config
    with suppress(UsageError):
        return loader.load(scope.earlier)
    return Config()


def earlier_skills(context: Context) -> Skills:
    """Before the change in scope."""
    return Skills(context.scope.earlier, earlier_config(context.scope, context.config, context.loader))


def at_head(skills: Skills) -> Skills:
    """Outside git, and before the first commit, there are none."""
    repo = skills.snapshot.repo
    if not repo or not repo.head:
        return Skills(Stored(repo, Listing.of([], skills.snapshot.oid_length)), skills.config)
    return Skills(Snapshot.of_commit(repo, repo.head), skills.config)


def in_index(skills: Skills) -> Skills:
    """What is staged, for the skills of a working tree. Outside git there are none."""
    if isinstance(skills.snapshot, WorkTree):
        return Skills(skills.snapshot.index, skills.config)
    return at_head(skills)
