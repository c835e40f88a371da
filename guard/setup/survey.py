"""Following each stage the way git would, to see whether it ends at guard."""

from typing import NamedTuple

from guard.core.errors import UsageError
from guard.setup import git_config
from guard.setup.managers import husky, lefthook, runner
from guard.setup.routes import Gap, Route, guards_run, reach_guard
from guard.setup.scripts import plain
from guard.setup.scripts.calls import script_routes
from guard.setup.scripts.plain import STAGES
from guard.setup.site import Site


class Stage(NamedTuple):
    name: str
    through: str | None  # None unless guard runs
    gap: Gap | None = None
    only: tuple[str, ...] = ()
    note: str = ""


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
        return Stage(stage, through, only=only, note=working[-1].note)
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
    except UsageError as error:
        return [Route("", Gap(str(error), "mend that file"))]
    off = git_config.disabled(site, stage)
    return [route.blocked(off) for route in found]


def _in_config(site: Site, stage: str) -> list[Route]:
    found = []
    for hook in git_config.hooks(site, stage):
        installed = runner.Installed.read(hook.command)
        if installed:
            inner = runner.routes(site, installed, stage)
        else:
            inner = script_routes(site, hook.command, stage, "git's config")
        found += [route.apart().blocked(hook.gap) for route in inner]
    return found


def _in_file(site: Site, stage: str) -> list[Route]:
    if site.hooks_off:
        return [Route("", site.hooks_off)]
    path = site.hook(stage)
    script = site.read(path)
    installed = runner.generated(script) and runner.Installed.read(script)
    if installed:
        legacy = [route.blocked(installed.missing(site)) for route in _in_script(site, path + plain.LEGACY, stage)]
        found = legacy + runner.routes(site, installed, stage)
    elif lefthook.generated(script):
        found = lefthook.routes(site, stage)
    elif husky.generated(script):
        found = husky.routes(site, stage)
    else:
        return _in_script(site, path, stage)
    return [route.blocked(plain.cannot_start(site, path)) for route in found]


def _in_script(site: Site, path: str, stage: str) -> list[Route]:
    return [route.blocked(plain.cannot_start(site, path)) for route in plain.routes(site, path, stage)]
