"""husky, which rewrites `.husky/_` at every `npm install`, and from there runs the scripts in `.husky`."""

import glob
import os
import re
from collections.abc import Iterator, Sequence

from guard.core.text import shell_word
from guard.setup.editing.change import Change
from guard.setup.managers.base import Manager
from guard.setup.routes import Gap, Route, blocked, reach_guard
from guard.setup.scripts import lines, plain
from guard.setup.scripts.calls import Script, script_routes
from guard.setup.scripts.plain import STAGES
from guard.setup.site import Site, config_home

_GENERATED = "_"
# How a package.json starts husky, and for which folder. Below the repository's root it has to go up first.
_ON_INSTALL = (
    r'"(?:prepare|postinstall)"\s*:\s*"(?P<up>cd \.\. *&&)?[^"]*?'
    r"\bhusky\b(?: install)?(?: (?P<folder>\.?[a-zA-Z][\w./-]*))?"
)


def generated(script: str) -> bool:
    return bool(re.search(r'(?m)^\. ".*/h"\r?$', script))


def is_started_by(script: str) -> bool:
    """Before version 9 git ran the user's scripts, and each of them started husky."""
    return "/_/husky.sh" in script


def routes(site: Site, stage: str) -> list[Route]:
    if not site.exists(os.path.join(site.folder, "h")):
        return [Route("husky", Gap(f"{site.shown(site.folder)} has lost husky's own script"))]
    return blocked(_script_routes(site, os.path.dirname(site.folder), stage), turned_off(site))


def _script_routes(site: Site, folder: str, stage: str) -> list[Route]:
    """husky hands its scripts to `sh -e`, whatever their mode and first line."""
    script = Script.at(site, os.path.join(folder, stage), "husky")
    return script_routes(site, script._replace(stops_at_errors=True), stage)


def turned_off(site: Site) -> Gap | None:
    if site.variable("HUSKY") == "0":
        return Gap("HUSKY=0 turns husky off", "unset HUSKY")
    start_up = os.path.join(config_home(), "husky", "init.sh")
    if not site.files_only and re.search(r"""(?m)^(export +)?HUSKY=["']?0""", site.read(start_up)):
        return Gap(f"HUSKY=0 in {start_up} turns husky off", site.edit(start_up))
    return None


class Husky(Manager):
    name = "husky"

    def __init__(self, site: Site, folder: str) -> None:
        super().__init__(site)
        self.folder = folder

    @classmethod
    def installed(cls, site: Site) -> "Husky | None":
        if os.path.basename(site.folder) == _GENERATED and not site.is_private:
            return cls(site, os.path.dirname(site.folder))
        return None

    @classmethod
    def configured(cls, site: Site) -> "Husky | None":
        """In a fresh clone, where the first `npm install` will turn git away from plain hooks."""
        for package in ["package.json", *sorted(glob.glob("*/package.json", root_dir=site.root))]:
            call = re.search(_ON_INSTALL, site.read(site.path(package)))
            if call and (package == "package.json" or call["up"]):
                return cls(site, site.path(call["folder"] or ".husky"))
        if site.first_of([f".husky/{name}" for name in (*STAGES, "commit-msg")]):
            return cls(site, site.path(".husky"))
        return None

    def stages(self) -> Sequence[str]:
        if self.site.is_private:
            return ()
        return STAGES

    def scripts(self) -> str:
        return self.folder

    def changes(self) -> list[Change]:
        lacking = [stage for stage in STAGES if not reach_guard(_script_routes(self.site, self.folder, stage))]
        return [self._change(stage) for stage in lacking]

    def _change(self, stage: str) -> Change:
        path = os.path.join(self.folder, stage)
        old = self.site.read(path)
        if os.path.islink(path):  # it may serve several stages
            return Change(path, old, "\n".join(lines.for_stage(stage)), by_hand=True)
        # Under husky 8 git starts the script itself, so a new one needs its first line and its mode.
        return Change(path, old, lines.inserted(old or lines.SHEBANG, stage, chained=False), executable=not old)

    def activate(self, write: bool) -> Iterator[str]:
        site = self.site
        if site.exists(os.path.join(site.folder, "h")):
            plain.remove_all(site, site.folder, STAGES)  # release 0.1.0 wrote here
        program = self._program()
        if program and self._lacks_hooks():
            site.call(program, site.shown(self.folder))
            yield "Installed husky's hooks."

    def fix(self) -> str:
        if self._lacks_hooks() and not self._program() and not self.site.is_linked:
            return f"npx husky {shell_word(self.site.shown(self.folder))} && {super().fix()}"
        return super().fix()

    def _lacks_hooks(self) -> bool:
        """Only once git is pointed at them. Turning husky on would start the team's hooks before `npm install`."""
        site = self.site
        if not site.is_in_tree:
            return False
        has_all = all(generated(site.read(site.hook(stage))) for stage in STAGES)
        return not has_all or not site.exists(os.path.join(site.folder, "h"))

    def _program(self) -> str | None:
        return self.site.find(f"{self.folder}/../node_modules/.bin/husky", "node_modules/.bin/husky", "husky")
