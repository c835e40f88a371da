"""Saying so when hooks have gone from a clone where `guard init` has run.

Every hook calls this, so it costs a few small reads and stats. The last survey of the hooks is kept with a stamp of
each file that it looked at, and is done again only when one of those has changed.
"""

import os
from contextlib import suppress
from importlib import import_module

from guard.core.console import warn
from guard.core.errors import GuardError
from guard.core.text import decode
from guard.repo.git import Repo


def marker(repo: Repo) -> str:
    """The file that says that guard has been set up in this clone."""
    return os.path.join(repo.common_dir, "guard", "set-up")


def record(repo: Repo) -> str:
    """The last survey of this worktree: the stages that were lost, its root, then pairs of a path and its stamp."""
    return os.path.join(repo.git_dir, "guard", "hooks-seen")


def stamp(path: str) -> str:
    try:
        if path.endswith("config"):
            return _hook_sections(path)
        status = os.stat(path)
    except OSError:
        return ""
    return f"{status.st_mode} {status.st_size} {status.st_mtime_ns}"


def _hook_sections(path: str) -> str:
    """Git rewrites its config for every new branch, which is no reason to look at the hooks again."""
    with open(path, "rb") as file:
        sections = file.read().lower().split(b"\n[")
    return ascii([section.strip() for section in sections if b"hook" in section or b"include" in section])


def is_new_worktree(repo: Repo) -> bool:
    return repo.git_dir != repo.common_dir and os.path.exists(marker(repo)) and not os.path.exists(record(repo))


def warn_if_hooks_gone(repo: Repo) -> None:
    if not os.path.exists(marker(repo)):
        return
    with suppress(OSError, GuardError):  # a notice must not stop a commit
        lost = _recorded(repo)
        if lost is None:
            lost = import_module("guard.setup.watch").look_again(repo)
        if lost:
            warn(f"in this checkout git does not run guard at {lost}. `guard doctor` says why, and how to mend it")


def _recorded(repo: Repo) -> str | None:
    try:
        with open(record(repo), "rb") as file:
            lost, root, *fields = decode(file.read()).split("\0")
    except (FileNotFoundError, ValueError):
        return None
    stamps = zip(fields[::2], fields[1::2], strict=False)
    if root == repo.root and all(stamp(path) == seen for path, seen in stamps):  # a copy has another root
        return lost
    return None
