"""The hooks that follow a checkout, merge or rebase. They never fail."""

import os

from guard.console import warn
from guard.errors import reason
from guard.options import Options
from guard.repo.git import Repo
from guard.repo.staged import Staged
from guard.skills.find import Skills
from guard.skills.index import hooks as index


def reindex() -> int:
    if os.environ.get("_PRE_COMMIT_SKIP_POST_CHECKOUT"):  # the checkout by which a runner hides unstaged edits
        return 0
    try:
        repo = Repo.require("a hook")
        staged = Staged(repo, since=_moved_from(repo))
        skills = Skills(staged.snapshot, Options().config(staged.snapshot))
        if staged.since:
            index.prepare(repo, skills, staged.all_changes)()
        else:
            index.refresh_all(repo, skills)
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
