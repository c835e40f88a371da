"""lefthook, which takes over the hook of each stage in its config whenever that config changes."""

import glob
import os
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from guard.core.stages import CHECK_HOOKS, REINDEX_HOOKS
from guard.setup.earlier import KEPT
from guard.setup.editing.change import Change
from guard.setup.editing.documents import Addition, Document, mapping
from guard.setup.managers import lefthook_config
from guard.setup.managers.base import Manager
from guard.setup.managers.lefthook_jobs import Jobs
from guard.setup.routes import Gap, Route, reach_guard, upload_gap
from guard.setup.scripts import lines, plain
from guard.setup.scripts.calls import uploads
from guard.setup.scripts.plain import STAGES
from guard.setup.site import Site

_SCRIPT = "guard.sh"
# lefthook skips a command at these stages when it sees no file for it, as in a push of another branch. Not so a script.
_SCRIPTED: dict[str, dict[str, Any]] = {
    "pre-commit": {"runner": "sh"},
    "pre-push": {"runner": "sh", "use_stdin": True, "args": "'{1}' '{2}'"},
}
_UPLOAD = 'git lfs pre-push "$@"  # in place of lefthook, which would upload before guard has looked\n'


def generated(script: str) -> bool:
    return "call_lefthook run" in script


def routes(site: Site, stage: str) -> list[Route]:
    path = lefthook_config.main_file(site)
    if not path:
        return [Route("lefthook", Gap("lefthook has no config in this checkout"))]
    jobs = Jobs(site, lefthook_config.merged(site, path), stage)
    outer = _turned_off(site, stage) or jobs.skipped()
    found = [route.blocked(outer)._replace(note=jobs.note()) for route in jobs.routes()]
    if stage == "pre-push" and _uploads_first(site, jobs.config):
        return [*found, Route("lefthook", upload_gap("lefthook"))]
    return found


def _turned_off(site: Site, stage: str) -> Gap | None:
    if site.variable("LEFTHOOK") in ("0", "false"):
        return Gap("the variable LEFTHOOK turns lefthook off", "unset LEFTHOOK")
    if site.lacks(*_programs(site, stage)):
        return Gap("lefthook is not found, and its hook then passes everything", "install lefthook")
    return None


def _programs(site: Site, stage: str) -> list[str]:
    """Where its hook looks for it."""
    named = re.findall(r"(?m)^ *elif (.*) -h >/dev/null", site.read(site.hook(stage)))
    paths = [each for each in named if os.path.isabs(each)]
    return [site.variable("LEFTHOOK_BIN") or "lefthook", *paths, "node_modules/.bin/lefthook"]


def _uploads_first(site: Site, config: dict[str, Any]) -> bool:
    if config.get("skip_lfs"):
        return False
    store = os.path.join(site.repo.common_dir, "lfs", "objects")
    return "filter=lfs" in site.read(site.path(".gitattributes")) or (site.exists(store) and bool(os.listdir(store)))


def _is_lfs_hook(script: str) -> bool:
    """One as git-lfs writes it, whose work lefthook does itself."""
    return "\ngit lfs " in script and len(script.splitlines()) <= 3


class Lefthook(Manager):
    name = "lefthook"

    def __init__(self, site: Site, path: str) -> None:
        super().__init__(site)
        self.path = path

    @classmethod
    def configured(cls, site: Site) -> "Lefthook | None":
        path = lefthook_config.main_file(site)
        if path:
            return cls(site, path)
        return None

    @classmethod
    def installed(cls, site: Site) -> "Lefthook | None":
        names = [*STAGES, *(stage + KEPT for stage in STAGES), "commit-msg", "prepare-commit-msg"]
        if any(generated(site.read(site.hook(name))) for name in names):
            return cls.configured(site)
        return None

    @cached_property
    def _config(self) -> dict[str, Any]:
        return lefthook_config.merged(self.site, self.path)

    def stages(self) -> Sequence[str]:
        """Those that it has, and the checks, unless that would make it push aside a hook of the user's."""
        if not self.site.is_private:
            return STAGES  # plain hooks go only in the clone's own folder
        wanted = [stage for stage in CHECK_HOOKS if not self._has_own_hook(stage)]
        return [stage for stage in STAGES if stage in self._config or stage in wanted]

    def _has_own_hook(self, stage: str) -> bool:
        script = self.site.read(self.site.hook(stage))
        if plain.is_bare(script):
            script = self.site.read(self.site.hook(stage + KEPT))
        return bool(script) and not generated(script) and not _is_lfs_hook(script)

    def changes(self) -> list[Change]:
        additions: list[Addition] = []
        scripts = []
        takes_over_lfs = "pre-push" in self.stages() and _uploads_first(self.site, self._config)
        for stage in self.stages():
            jobs = Jobs(self.site, self._config, stage)
            adds_upload = takes_over_lfs and stage == "pre-push"
            if reach_guard(jobs.routes()) and not adds_upload:
                continue
            additions += _entry(jobs)
            if stage in _SCRIPTED:
                scripts.append(self._script(jobs, adds_upload))
        if takes_over_lfs:
            additions.append(Addition(["skip_lfs"], True))
        changes = [script for script in scripts if script.new != script.old]
        if additions:
            changes.append(Document(self.site, self.path).adding(additions))
        return changes

    def _script(self, jobs: Jobs, adds_upload: bool) -> Change:
        path = jobs.script(_SCRIPT)
        old = self.site.read(path)
        new = lines.inserted(old or lines.SHEBANG, jobs.stage, chained=False)
        if adds_upload and not uploads(new):
            new += _UPLOAD
        return Change(path, old, new, executable=True)

    def activate(self) -> Iterator[str]:
        site = self.site
        absent = [stage for stage in self.stages() if not generated(site.read(site.hook(stage)))]
        program = site.find(*_programs(site, "pre-commit"))
        if not absent or not program:
            return
        plain.remove_all(site, site.folder, absent)  # or lefthook would keep them, as `.old`
        command = ["install"]
        if site.hooks_path:
            command.append("--force")
        before = self._pushed_aside()
        site.call(program, *command)
        yield f"Installed lefthook's hooks: {', '.join(absent)}."
        for name in sorted(self._pushed_aside() - before):
            yield f"lefthook has renamed a hook of yours to {site.shown(site.hook(name))}, where it no longer runs."

    def _pushed_aside(self) -> set[str]:
        names = glob.glob("*.old", root_dir=self.site.folder)
        return {name for name in names if not _is_lfs_hook(self.site.read(self.site.hook(name)))}


def _entry(jobs: Jobs) -> list[Addition]:
    """What guard's entry for this stage lacks."""
    stage = jobs.stage
    settings: dict[str, Any]
    if stage in _SCRIPTED:
        kind, name, settings = "scripts", _SCRIPT, _SCRIPTED[stage]
    elif stage in REINDEX_HOOKS:
        kind, name, settings = "commands", "guard", {"run": f"guard hook {stage} || true"}
    else:
        kind, name, settings = "commands", "guard", {"run": f"guard hook {stage}"}
    present = mapping(mapping(jobs.hook.get(kind)).get(name))
    return [Addition([stage, kind, name, key], value) for key, value in settings.items() if key not in present]
