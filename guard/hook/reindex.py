"""The hooks that follow a checkout, merge or rebase. They never fail."""

import os

from guard.core.console import warn
from guard.core.errors import reason
from guard.engine.options import config_loader
from guard.library.index import hooks as index
from guard.repo.git import Repo
from guard.repo.staged import Staged
from guard.skills.find import Skills


def reindex() -> int:
    if os.environ.get("_PRE_COMMIT_SKIP_POST_CHECKOUT"):  # the checkout by which a runner hides unstaged edits
        return 0
    try:
        repo = Repo.require("a hook")
        staged = Staged(repo, since=_moved_from(repo))
        loader = config_loader()
        skills = Skills(staged.snapshot, loader.load(staged.snapshot))
        if staged.since:
            index.prepare(repo, loader, skills, staged.all_changes)()
        else:
            index.refresh_all(repo, loader, skills)
    except Exception as error:
        warn(f"the skill index was not updated: {reason(error)}")
    return 0


def _moved_from(repo: Repo) -> str | None:
    """A runner hides unstaged edits while its hooks run, so under one only what git has just changed is reindexed."""
    variable = os.environ.get
    if variable("PRE_COMMIT_CHECKOUT_TYPE") == "1":
        return repo.commit(variable("PRE_COMMIT_FROM_REF", ""))
    if variable("PRE_COMMIT_IS_SQUASH_MERGE"):
        return repo.commit("ORIG_HEAD")
    return repo.commit("HEAD@{1}") if variable("PRE_COMMIT_REWRITE_COMMAND") == "amend" else None
