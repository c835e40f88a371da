"""Taking guard out of one repository's hooks, and out of no other's."""

import os
from collections.abc import Iterator

from guard.repo.git import Repo
from guard.setup import earlier, git_config, watch
from guard.setup.managers import choice
from guard.setup.relatives import other_worktrees
from guard.setup.scripts import plain, stand_in
from guard.setup.scripts.plain import STAGES
from guard.setup.site import Site
from guard.setup.survey import survey


def uninstall(repo: Repo, write: bool) -> Iterator[str]:
    """Scripts that teammates or other repositories run too change only with `write`."""
    site = Site(repo, files_only=True)
    manager = choice.preferred(site)
    scripts = manager.scripts()
    folders = _own_folders(site, scripts)
    if scripts and (write or not manager.needs_consent):
        folders.append(scripts)
    notes: dict[str, str] = {}
    for folder in folders:
        notes |= plain.remove_all(site, folder, STAGES)
        earlier.remove_twin(folder)
    for worktree in (repo, *other_worktrees(repo)):
        stand_in.remove(Site(worktree, files_only=True))
    watch.stop(repo)
    if git_config.unregister(site):
        yield "Removed pre-push from git's config."
    if notes:
        yield f"Removed guard's hooks: {', '.join(notes)}."
    yield from filter(None, notes.values())
    left = [stage for stage in survey(Site(repo, files_only=True)) if stage.through]
    if left and scripts and scripts not in folders:
        yield f"guard stays in {site.shown(scripts)}, which others use too. `guard uninstall --write` takes it out."
    elif left:
        yield f"guard still runs through {left[0].through}. To stop that, take it out there."
    elif not notes:
        yield "None of guard's hooks is installed."


def _own_folders(site: Site, scripts: str | None) -> list[str]:
    folders = []
    default = os.path.join(os.path.realpath(site.repo.common_dir), "hooks")
    if not os.path.islink(default):
        folders.append(default)  # git may have been pointed elsewhere since
    if site.is_private or (site.is_in_tree and site.folder != scripts):
        folders.append(site.folder)
    return folders
