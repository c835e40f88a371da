"""Plain hooks for a worktree that lacks its hooks folder, as a new one lacks husky's until `npm install`.

Git looks for a relative `core.hooksPath` in each worktree anew, and runs nothing where it finds none. The files written
here are ignored, so a checkout overwrites them without complaint, as the manager will.
"""

import os
from contextlib import suppress

from guard.core.files import write_atomically
from guard.setup.scripts import plain
from guard.setup.scripts.plain import STAGES
from guard.setup.site import Site

_IGNORED = "".join(f"/{name}\n" for name in (".gitignore", *STAGES))


def is_there(site: Site) -> bool:
    return site.read(site.hook(".gitignore")) == _IGNORED


def put(site: Site) -> bool:
    """Returns whether it was needed."""
    is_needed = not os.path.lexists(site.folder) or (is_there(site) and not site.tracks(site.folder))
    if not site.is_in_tree or site.hooks_off or not is_needed:
        return False
    os.makedirs(site.folder, exist_ok=True)
    write_atomically(site.hook(".gitignore"), _IGNORED.encode())
    for stage in STAGES:
        change = plain.planned(site, site.hook(stage), stage, pinned=True)
        if change:
            change.make()
    return True


def stop_ignoring(site: Site) -> None:
    if is_there(site):
        os.unlink(site.hook(".gitignore"))


def remove(site: Site) -> None:
    if is_there(site) and not site.tracks(site.folder):
        plain.remove_all(site, site.folder, STAGES)
        stop_ignoring(site)
        with suppress(OSError):
            os.rmdir(site.folder)
