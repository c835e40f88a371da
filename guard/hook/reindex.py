"""The hooks that follow a checkout, merge, rebase or commit. They never fail."""

import os

from guard.core.console import warn
from guard.core.errors import reason
from guard.engine.options import config_loader
from guard.library.find import has_index, outdated
from guard.repo.git import Repo
from guard.repo.staged import Staged
from guard.setup import notice
from guard.skills.find import Skills


def reindex(hook: str) -> int:
    if os.environ.get("_PRE_COMMIT_SKIP_POST_CHECKOUT"):  # the checkout by which a runner hides unstaged edits
        return 0
    try:
        repo = Repo.require("a hook")
        _watch_hooks(repo)
        _update_index(repo, hook)
    except Exception as error:
        warn(f"the skill index was not updated: {reason(error)}")
    return 0


def _watch_hooks(repo: Repo) -> None:
    if notice.is_new_worktree(repo):
        from guard.setup.worktrees import equip_new

        equip_new(repo)
    notice.warn_if_hooks_gone(repo)


def _update_index(repo: Repo, hook: str) -> None:
    staged = Staged(repo, since=_moved_from(repo, hook))
    loader = config_loader()
    skills = Skills(staged.snapshot, loader.load(staged.snapshot))
    looks_at_all = not staged.since
    if looks_at_all:
        folders = set(skills.all)
    else:
        folders = outdated(repo, skills, staged.all_changes)
    if folders or (looks_at_all and has_index(repo)):
        from guard.library.hooks import refresh

        refresh(repo, loader, staged.snapshot, folders, and_known=looks_at_all)


def _moved_from(repo: Repo, hook: str) -> str | None:
    """A runner hides unstaged edits while its hooks run, so under one only what git has just changed is reindexed."""
    if os.environ.get("PRE_COMMIT_CHECKOUT_TYPE") == "1":
        return repo.commit(os.environ.get("PRE_COMMIT_FROM_REF", ""))
    if os.environ.get("PRE_COMMIT_IS_SQUASH_MERGE"):
        return repo.commit("ORIG_HEAD")
    if hook == "post-commit" or os.environ.get("PRE_COMMIT_REWRITE_COMMAND") == "amend":
        return repo.commit("HEAD@{1}")
    return None
