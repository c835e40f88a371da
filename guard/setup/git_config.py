"""Hooks in git's config, which git 2.54 and later run in every worktree, whatever becomes of the hook files."""

import re
from typing import NamedTuple

from guard.core.text import decode
from guard.setup.once import FROM_CONFIG, STARTED_BY
from guard.setup.routes import Gap
from guard.setup.scripts import lines
from guard.setup.site import Setting, Site

NAME = "frugal-guard"
_FIRST_VERSION = (2, 54)


class ConfigHook(NamedTuple):
    name: str
    command: str
    gap: Gap | None


def is_supported(site: Site) -> bool:
    numbers = re.findall(r"\d+", decode(site.repo.run("version")))
    return tuple(map(int, numbers[:2])) >= _FIRST_VERSION


def disabled(site: Site, name: str) -> Gap | None:
    """`name` is that of a hook, or of a whole stage."""
    key = f"hook.{name}.enabled"
    if site.is_off(key) and is_supported(site):
        return Gap(f"{key} is false in git's config", site.unset(key))
    return None


def hooks(site: Site, stage: str) -> list[ConfigHook]:
    events: dict[str, list[str]] = {}
    for setting in site.settings:
        found = re.fullmatch(r"hook\.(.+)\.event", setting.key)
        if found and setting.value:
            events.setdefault(found[1], []).append(setting.value)
        elif found:
            events[found[1]] = []
    names = [name for name, stages in events.items() if stage in stages]
    if not names or not is_supported(site):
        return []
    result = []
    for name in names:
        command = site.setting(f"hook.{name}.command")
        if command:
            result.append(ConfigHook(name, f'{command.value} "$@"', disabled(site, name)))
    return result


def register(site: Site) -> bool:
    """Registers the push, the last chance to stop a leak. Returns whether this git can."""
    if not is_supported(site):
        return False
    command = f"{lines.function('pre-push')}; export {FROM_CONFIG}=1 {STARTED_BY}=$PPID; guard hook pre-push"
    # The command goes first, since git stops at an event without one.
    for key, value in ((f"hook.{NAME}.command", command), (f"hook.{NAME}.event", "pre-push")):
        current = site.setting(key)
        if not current or current.value != value:
            site.repo.run("config", "--local", "--replace-all", key, value)
    _move_runners_behind(site)
    return True


def _move_runners_behind(site: Site) -> None:
    """Git keeps the config's order, and a runner that came first would check a part of the push a second time."""
    for hook in hooks(site, "pre-push"):
        if hook.name == NAME:
            return
        section = _section(site, hook.name)
        if section and "hook-impl" in hook.command:
            site.repo.run("config", "--local", "--remove-section", f"hook.{hook.name}")
            for setting in sorted(section):  # the command before the event
                site.repo.run("config", "--local", "--add", setting.key, setting.value)


def _section(site: Site, name: str) -> list[Setting]:
    return [each for each in site.settings if each.scope == "local" and each.key.rpartition(".")[0] == f"hook.{name}"]


def unregister(site: Site) -> bool:
    if not _section(site, NAME):
        return False
    site.repo.run("config", "--local", "--remove-section", f"hook.{NAME}")
    return True
