"""A job in the clone's own lefthook config, which guards a push from a branch that is older than the team's job.

Git does not track these files, so they stay through a checkout. The job is skipped where the team's script is there.
"""

import os
import shlex
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import tomlkit

from guard.setup.editing.change import Change
from guard.setup.editing.documents import Addition, Document, items
from guard.setup.gitignore import append_lines
from guard.setup.managers.lefthook import scripts
from guard.setup.managers.lefthook.config import FALLBACK, FALLBACK_MARK, is_fallback, local_file
from guard.setup.scripts import lines
from guard.setup.site import Site

_NAME = "guard-on-older-branch.sh"
_SCRIPT = f".config/lefthook-local/pre-push/{_NAME}"


def put(site: Site, teams_script: str, write: bool) -> Iterator[str]:
    if site.exists(site.path(FALLBACK)) and not _is_there(site):
        return
    config: dict[str, Any] = {}
    last_step = "guard hook pre-push"
    uploads = lines.uploads(site.read(teams_script))
    if uploads:
        config["skip_lfs"] = True
        last_step = "lfs pre-push"
    condition = shlex.join(["grep", "-qsF", last_step, site.shown(teams_script)])
    config["pre-push"] = {"scripts": {_NAME: scripts.SETTINGS["pre-push"] | {"skip": [{"run": condition}]}}}
    script = lines.with_function(scripts.text("", "pre-push", uploads), "pre-push", pinned=True)
    unignored = [f"/{name}" for name in (_SCRIPT, FALLBACK) if not site.repo.ignored(name)]
    append_lines(os.path.join(site.repo.common_dir, "info", "exclude"), unignored)
    _write(site, script, FALLBACK_MARK + tomlkit.dumps(config))
    yield from _extend_users_config(site, write)


def copy(source: Site, target: Site) -> None:
    """For another worktree, since lefthook reads the files of each."""
    if _is_there(source) and not target.exists(target.path(FALLBACK)):
        _write(target, source.read(source.path(_SCRIPT)), source.read(source.path(FALLBACK)))


def remove(site: Site) -> None:
    if not _is_there(site):
        return
    for path in map(site.path, (FALLBACK, _SCRIPT)):
        with suppress(OSError):
            os.unlink(path)
            os.removedirs(os.path.dirname(path))


def _is_there(site: Site) -> bool:
    return is_fallback(site, site.path(FALLBACK))


def _write(site: Site, script: str, config: str) -> None:
    """The config goes last, since lefthook fails at a script that is missing."""
    Change(site.path(_SCRIPT), "", script, executable=True).make()
    Change(site.path(FALLBACK), "", config).make()


def _extend_users_config(site: Site, write: bool) -> Iterator[str]:
    """lefthook reads only one local config, and prefers the user's."""
    path = local_file(site)
    if not path or is_fallback(site, path):
        return
    document = Document(site, path)
    if FALLBACK in items(document.data.get("extends")):
        return
    change = document.adding([Addition(["extends"], [FALLBACK])])
    if write and not change.by_hand:
        change.make()
        yield f"Wrote {site.shown(path)}, so that a push from an older branch is guarded too."
    else:
        yield f"To guard a push from an older branch too, add {FALLBACK} to `extends` in {site.shown(path)}."
