"""The rarer work behind the notice: surveying the hooks again, and giving a new worktree some."""

import os
from contextlib import suppress

from guard.core.files import write_atomically
from guard.core.text import encode
from guard.repo.git import Repo
from guard.setup import notice
from guard.setup.scripts import stand_in
from guard.setup.site import Site
from guard.setup.survey import survey


def start(repo: Repo) -> None:
    _store(notice.marker(repo), "")
    look_again(repo)


def stop(repo: Repo) -> None:
    with suppress(FileNotFoundError):
        os.unlink(notice.marker(repo))


def look_again(repo: Repo) -> str:
    """The stages where guard does not run, in words."""
    site = Site(repo, files_only=True)
    if any(each.scope == "command" and "hook" in each.key for each in site.settings):
        return ""  # `git -c` has changed the hooks for this one command
    lost = ", ".join(stage.name for stage in survey(site) if stage.gap)
    fields = [lost, repo.root]
    for path in sorted(site.watched):
        fields += [path, notice.stamp(path)]
    with suppress(OSError):
        _store(notice.record(repo), "\0".join(fields))
    return lost


def adopt_worktree(repo: Repo) -> None:
    """For the checkout that makes a worktree, whose hook git takes from the worktree where the command was given."""
    stand_in.put(Site(repo, files_only=True))


def _store(path: str, text: str) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    write_atomically(path, encode(text))
