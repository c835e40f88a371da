"""husky, which rewrites `.husky/_` at every `npm install`, and from there runs the scripts in `.husky`."""

import os
import re
from collections.abc import Iterator, Sequence

from guard.setup.editing.change import Change
from guard.setup.managers.base import Manager
from guard.setup.routes import Gap, Route
from guard.setup.scripts import plain
from guard.setup.scripts.calls import script_routes
from guard.setup.scripts.plain import STAGES
from guard.setup.site import Site, config_home

_GENERATED = "_"
_IN_PACKAGE = r'"(prepare|postinstall)": *"husky( install)?"'


def generated(script: str) -> bool:
    return bool(re.search(r'(?m)^\. ".*/h"\r?$', script))


def routes(site: Site, stage: str) -> list[Route]:
    if not site.exists(os.path.join(site.folder, "h")):
        return [Route("husky", Gap(f"{site.shown(site.folder)} has lost husky's own script"))]
    path = os.path.join(os.path.dirname(site.folder), stage)
    found = script_routes(site, site.read(path), stage, f"husky ({site.shown(path)})", stops_at_errors=True)
    return [route.blocked(_turned_off(site)) for route in found]


def _turned_off(site: Site) -> Gap | None:
    if site.variable("HUSKY") == "0":
        return Gap("HUSKY=0 turns husky off", "unset HUSKY")
    start_up = os.path.join(config_home(), "husky", "init.sh")
    if not site.files_only and re.search(r"""(?m)^(export +)?HUSKY=["']?0""", site.read(start_up)):
        return Gap(f"{start_up} turns husky off", f"remove HUSKY=0 from {start_up}")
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
        folder = site.path(".husky")
        has_scripts = any(site.exists(os.path.join(folder, name)) for name in (*STAGES, "commit-msg"))
        if has_scripts or re.search(_IN_PACKAGE, site.read(site.path("package.json"))):
            return cls(site, folder)
        return None

    def stages(self) -> Sequence[str]:
        if self.site.is_private:
            return ()
        return STAGES

    def scripts(self) -> str:
        return self.folder

    def changes(self) -> list[Change]:
        planned = (
            plain.planned_for_shell(self.site, os.path.join(self.folder, stage), stage, stops_at_errors=True)
            for stage in STAGES
        )
        return [change for change in planned if change]

    def activate(self) -> Iterator[str]:
        site = self.site
        if site.is_private:
            return  # turning husky on would start the team's other hooks, which may need `npm install` first
        if site.exists(os.path.join(site.folder, "h")):
            plain.remove_all(site, site.folder, STAGES)  # release 0.1.0 wrote here, and so does a new worktree
            if all(generated(site.read(site.hook(stage))) for stage in STAGES):
                return
        program = site.find(f"{self.folder}/../node_modules/.bin/husky", "node_modules/.bin/husky", "husky")
        if program and site.is_in_tree:
            site.call(program, site.shown(self.folder))
            yield "Installed husky's hooks."
        else:
            yield f"husky has not installed its hooks in this checkout. `npx husky {site.shown(self.folder)}` does."
