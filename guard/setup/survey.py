"""Following each stage the way git would, to see whether it ends at guard."""

import os
from typing import NamedTuple

from guard.setup import git_config
from guard.setup.editing.documents import UnreadableConfigError
from guard.setup.managers import husky, runner
from guard.setup.managers.lefthook import hooks as lefthook
from guard.setup.routes import Gap, Route, blocked, guards_run, reach_guard
from guard.setup.scripts import plain
from guard.setup.scripts.calls import Script, script_routes
from guard.setup.scripts.plain import STAGES
from guard.setup.site import Site


class Stage(NamedTuple):
    name: str
    through: str | None  # None unless guard runs
    gap: Gap | None = None
    only: tuple[str, ...] = ()


def survey(site: Site) -> list[Stage]:
    return [_judge(site, stage, routes(site, stage)) for stage in STAGES]


def _judge(site: Site, stage: str, found: list[Route]) -> Stage:
    gaps = [route.gap for route in found if route.gap]
    leaks = [gap for gap in gaps if gap.is_leak]
    if leaks:
        return Stage(stage, None, leaks[0])
    working = [route for route in found if not route.gap]
    only = guards_run(found)
    if reach_guard(found):
        through = " and ".join(dict.fromkeys(route.through for route in working))
        return Stage(stage, through, only=only)
    if gaps:
        return Stage(stage, None, gaps[0])
    if working:
        return Stage(stage, None, Gap(f"{working[0].through} checks only {', '.join(only)}, and not scratch"))
    if site.exists(site.hook(stage)):
        return Stage(stage, None, Gap(f"{site.shown(site.hook(stage))} does not lead to guard"))
    return Stage(stage, None, Gap(f"there is no {site.shown(site.hook(stage))}"))


def routes(site: Site, stage: str) -> list[Route]:
    try:
        found = _in_config(site, stage) + _in_file(site, stage)
    except UnreadableConfigError as error:
        return [Route("", Gap(str(error), site.edit(error.path)))]
    return blocked(found, git_config.disabled(site, stage))


def _in_config(site: Site, stage: str) -> list[Route]:
    found = []
    path = os.path.join(site.repo.common_dir, "config")
    for hook in git_config.hooks(site, stage):
        installed = runner.Installed.read(hook.command)
        if installed:
            inner = runner.routes(site, installed, stage)
        else:
            inner = script_routes(site, Script(hook.command, path, "git's config"), stage)
        found += blocked([route.apart(site.edit(path)) for route in inner], hook.gap)
    return found


def _in_file(site: Site, stage: str) -> list[Route]:
    if site.hooks_off:
        return [Route("", site.hooks_off)]
    path = site.hook(stage)
    script = site.read(path)
    installed = runner.generated(script) and runner.Installed.read(script)
    if installed:
        legacy = path + plain.LEGACY
        found = blocked(plain.routes(site, legacy, stage), installed.missing(site) or plain.cannot_start(site, legacy))
        found += runner.routes(site, installed, stage)
    elif lefthook.generated(script):
        found = lefthook.routes(site, stage)
    elif husky.generated(script):
        found = husky.routes(site, stage)
    elif husky.is_started_by(script):
        found = blocked(plain.routes(site, path, stage), husky.turned_off(site))
    else:
        found = plain.routes(site, path, stage)
    return blocked(found, plain.cannot_start(site, path))
