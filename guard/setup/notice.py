"""Saying so when hooks have gone from a clone where `guard init` has run.

Every hook calls this, so it costs a few small reads and stats. The last survey of the hooks is kept with a stamp of
each file that it looked at, and is done again only when one of those has changed.
"""

import os
from contextlib import suppress

from guard.core.console import warn
from guard.core.errors import GuardError
from guard.core.files import write_atomically
from guard.core.text import decode, encode
from guard.repo.git import Repo


def warn_if_hooks_gone(repo: Repo) -> None:
    if not os.path.exists(_marker(repo)):
        return
    with suppress(OSError, GuardError):  # a notice must not stop a commit
        lost = _recorded(repo)
        if lost is None:
            lost = _look_again(repo)
        if lost:
            warn(f"in this checkout git does not run guard at {lost}. `guard doctor` says why, and how to mend it")


def start_watching(repo: Repo) -> None:
    _store(_marker(repo), "")
    _look_again(repo)


def stop_watching(repo: Repo) -> None:
    with suppress(FileNotFoundError):
        os.unlink(_marker(repo))


def is_new_worktree(repo: Repo) -> bool:
    return repo.git_dir != repo.common_dir and os.path.exists(_marker(repo)) and not os.path.exists(_record(repo))


def _marker(repo: Repo) -> str:
    """The file that says that guard has been set up in this clone."""
    return os.path.join(repo.common_dir, "guard", "set-up")


def _record(repo: Repo) -> str:
    """The last survey of this worktree: the stages that were lost, its root, then pairs of a path and its stamp."""
    return os.path.join(repo.git_dir, "guard", "hooks-seen")


def _recorded(repo: Repo) -> str | None:
    """The stages that were lost at the last survey, if that still holds."""
    try:
        with open(_record(repo), "rb") as file:
            lost, root, *fields = decode(file.read()).split("\0")
    except (FileNotFoundError, ValueError):
        return None
    stamps = zip(fields[::2], fields[1::2], strict=False)
    if root == repo.root and all(_stamp(path) == seen for path, seen in stamps):  # a copy has another root
        return lost
    return None


def _look_again(repo: Repo) -> str:
    """The stages where guard does not run, in words."""
    # These bring the parsers of every manager's config, which take longer to import than an idle hook takes in all.
    from guard.setup.site import Site
    from guard.setup.survey import survey

    site = Site(repo, files_only=True)
    if any(each.scope == "command" and "hook" in each.key for each in site.settings):
        return ""  # `git -c` has changed the hooks for this one command
    lost = ", ".join(stage.name for stage in survey(site) if stage.gap)
    fields = [lost, repo.root]
    for path in sorted(site.watched):
        fields += [path, _stamp(path)]
    with suppress(OSError):
        _store(_record(repo), "\0".join(fields))
    return lost


def _store(path: str, text: str) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    write_atomically(path, encode(text))


def _stamp(path: str) -> str:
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
