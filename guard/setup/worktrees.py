"""What a linked worktree needs for itself, since git and lefthook look for some files in each worktree anew.

Where `core.hooksPath` is relative, a new worktree may lack the folder, as it lacks husky's until `npm install`, and git
then runs no hook at all. Plain hooks stand in. They are ignored, so a checkout overwrites them without complaint, as
husky will. A clone's main checkout never gets them.
"""

import os
from collections.abc import Iterator
from contextlib import suppress

from guard.core.files import write_atomically
from guard.repo.git import Repo
from guard.setup.managers.lefthook import fallback as lefthook_fallback
from guard.setup.relatives import other_worktrees
from guard.setup.scripts import plain
from guard.setup.scripts.plain import STAGES
from guard.setup.site import Site

_IGNORED = "".join(f"/{name}\n" for name in (".gitignore", *STAGES))


def equip_all(site: Site) -> Iterator[str]:
    for each in [site, *_others(site.repo)]:
        lefthook_fallback.copy(site, each)
        if _put_stand_ins(each):
            yield f"Put plain hooks in {site.shown(each.folder)}, which that worktree lacked."


def equip_new(repo: Repo) -> None:
    """For the checkout that makes a worktree, whose hook git takes from the worktree where the command was given."""
    site = Site(repo, files_only=True)
    _put_stand_ins(site)
    first = next(_others(repo), None)
    if first:
        lefthook_fallback.copy(first, site)


def clear_all(site: Site) -> None:
    for each in [site, *_others(site.repo)]:
        lefthook_fallback.remove(each)
        if _has_stand_ins(each) and not each.tracks(each.folder):
            plain.remove_all(each, each.folder, STAGES)
            os.unlink(each.hook(".gitignore"))
            with suppress(OSError):
                os.rmdir(each.folder)


def _others(repo: Repo) -> Iterator[Site]:
    """Those with a checkout, the main one first."""
    return (Site(other, files_only=True) for other in other_worktrees(repo))


def _has_stand_ins(site: Site) -> bool:
    return site.read(site.hook(".gitignore")) == _IGNORED


def _put_stand_ins(site: Site) -> bool:
    """Returns whether they are needed."""
    if not site.is_linked or not site.is_in_tree or site.hooks_off:
        return False
    if os.path.lexists(site.folder) and not _has_stand_ins(site):
        return False
    os.makedirs(site.folder, exist_ok=True)
    if site.tracks(site.folder):  # the branch has gained the folder, and what is added there must not be ignored
        with suppress(FileNotFoundError):
            os.unlink(site.hook(".gitignore"))
        return False
    write_atomically(site.hook(".gitignore"), _IGNORED.encode())
    for stage in STAGES:
        change = plain.planned(site, site.hook(stage), stage, pinned=True)
        if change:
            change.make()
    return True
