"""Taking guard out of one repository's hooks, and out of no other's."""

import os
from collections.abc import Iterator

from guard.repo.git import Repo
from guard.setup import earlier, git_config, notice, worktrees
from guard.setup.managers import choice
from guard.setup.scripts import lines, plain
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
        notes |= plain.remove_all(site, folder, [*STAGES, lines.AFTER_COMMIT])
        earlier.remove_twin(folder)
    worktrees.clear_all(site)
    notice.stop_watching(repo)
    if git_config.unregister(site):
        yield "Removed pre-push from git's config."
    if notes:
        yield f"Removed guard's hooks: {', '.join(notes)}."
    yield from filter(None, notes.values())
    left = [stage for stage in survey(Site(repo, files_only=True)) if stage.through]
    if left and scripts and scripts not in folders:
        yield f"guard stays in {site.shown(scripts)}, which others use too. `guard uninstall --write` takes it out."
    elif left and manager.path:
        yield f"{manager.name} still runs guard. To stop that, take guard's entries out of {site.shown(manager.path)}."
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
