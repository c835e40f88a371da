"""The hooks that lefthook installs, and whether they lead to guard."""

import os
import re

from guard.setup.managers.lefthook.config import Merged, main_file
from guard.setup.managers.lefthook.jobs import Jobs
from guard.setup.routes import Gap, Route, blocked, upload_gap
from guard.setup.site import Site


def generated(script: str) -> bool:
    return "call_lefthook run" in script


def routes(site: Site, stage: str) -> list[Route]:
    path = main_file(site)
    if not path:
        return [Route("lefthook", Gap("lefthook has no config in this checkout"))]
    config = Merged(site, path)
    jobs = Jobs(config, stage)
    found = blocked(jobs.routes(), _turned_off(site, stage) or jobs.skipped())
    if stage == "pre-push" and uploads_first(config):
        found.append(Route("lefthook", upload_gap("lefthook")))
    return found


def _turned_off(site: Site, stage: str) -> Gap | None:
    if site.variable("LEFTHOOK") in ("0", "false"):
        return Gap("the variable LEFTHOOK turns lefthook off", "unset LEFTHOOK")
    if not site.lacks(*programs(site, stage)):
        return None
    fix = "pipx install lefthook"
    if "lefthook" in site.read(site.path("package.json")):
        fix = "npm install"
    return Gap("lefthook is not found, and its hook then passes everything", fix)


def programs(site: Site, stage: str) -> list[str]:
    """Where its hook looks for it."""
    named = re.findall(r"(?m)^ *elif (.*) -h >/dev/null", site.read(site.hook(stage)))
    paths = [each for each in named if os.path.isabs(each)]
    return [site.variable("LEFTHOOK_BIN") or "lefthook", *paths, "node_modules/.bin/lefthook"]


def uploads_first(config: Merged) -> bool:
    site = config.site
    if config.data.get("skip_lfs"):
        return False
    store = os.path.join(site.repo.common_dir, "lfs", "objects")
    return "filter=lfs" in site.read(site.path(".gitattributes")) or (site.exists(store) and bool(os.listdir(store)))
