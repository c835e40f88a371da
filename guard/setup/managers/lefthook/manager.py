"""Putting guard in lefthook's config."""

import glob
from collections.abc import Iterator, Sequence
from typing import Any

from guard.core.stages import CHECK_HOOKS, REINDEX_HOOKS
from guard.setup.earlier import KEPT
from guard.setup.editing.change import Change
from guard.setup.editing.documents import Addition, Document, items, mapping
from guard.setup.managers.base import Manager
from guard.setup.managers.lefthook import fallback, scripts
from guard.setup.managers.lefthook.config import Merged, is_fallback, main_file
from guard.setup.managers.lefthook.hooks import generated, programs, uploads_first
from guard.setup.managers.lefthook.jobs import Jobs
from guard.setup.routes import reach_guard
from guard.setup.scripts import plain
from guard.setup.scripts.plain import STAGES
from guard.setup.site import Site

_EXTENSION = ".lefthook/guard.yml"


def _is_lfs_hook(script: str) -> bool:
    """One as git-lfs writes it, whose work lefthook does itself."""
    return "\ngit lfs " in script and len(script.splitlines()) <= 3


class Lefthook(Manager):
    name = "lefthook"
    hides_edits = True

    def __init__(self, site: Site, path: str) -> None:
        super().__init__(site)
        self.path = path

    @classmethod
    def configured(cls, site: Site) -> "Lefthook | None":
        path = main_file(site)
        if path and not is_fallback(site, path):
            return cls(site, path)
        return None

    @classmethod
    def installed(cls, site: Site) -> "Lefthook | None":
        names = [*STAGES, *(stage + KEPT for stage in STAGES), "commit-msg", "prepare-commit-msg"]
        if any(generated(site.read(site.hook(name))) for name in names):
            return cls.configured(site)
        return None

    def _config(self) -> Merged:
        return Merged(self.site, self.path, with_fallback=False)

    def stages(self) -> Sequence[str]:
        """Those that it has, and the checks, unless that would make it push aside a hook of the user's."""
        if not self.site.is_private:
            return STAGES  # plain hooks go only in the clone's own folder
        wanted = [stage for stage in CHECK_HOOKS if not self._has_own_hook(stage)]
        named = self._config().data
        return [stage for stage in STAGES if stage in named or stage in wanted]

    def _has_own_hook(self, stage: str) -> bool:
        script = self.site.read(self.site.hook(stage))
        if plain.is_bare(script):
            script = self.site.read(self.site.hook(stage + KEPT))
        return bool(script) and not generated(script) and not _is_lfs_hook(script)

    def changes(self) -> list[Change]:
        config = self._config()
        additions: list[Addition] = []
        changes = []
        for stage in self.stages():
            jobs = Jobs(config, stage)
            takes_over_lfs = stage == "pre-push" and uploads_first(config)
            if reach_guard(jobs.routes()) and not takes_over_lfs:
                continue
            additions += _entry(jobs)
            if takes_over_lfs:
                additions.append(Addition(["skip_lfs"], True))
            if stage in scripts.SETTINGS:
                path = jobs.script(scripts.NAME)
                old = self.site.read(path)
                changes.append(Change(path, old, scripts.text(old, stage, takes_over_lfs), executable=True))
        return [change for change in changes + self._edits(additions) if change.new != change.old]

    def _edits(self, additions: list[Addition]) -> list[Change]:
        """Where stages share their text, by a YAML alias, guard's entries go in a file that the config extends."""
        main = Document(self.site, self.path)
        direct = main.adding(additions)
        if not direct.by_hand:
            return [direct]
        edits = [Document(self.site, self.site.path(_EXTENSION)).adding(additions)]
        if _EXTENSION not in items(main.data.get("extends")):
            edits.append(main.adding([Addition(["extends"], [_EXTENSION])]))
        return edits

    def activate(self, write: bool) -> Iterator[str]:
        script = Jobs(self._config(), "pre-push").script(scripts.NAME)
        if self.site.exists(script):
            yield from fallback.put(self.site, script, write)
        yield from self._install()

    def _install(self) -> Iterator[str]:
        site = self.site
        absent = [stage for stage in self.stages() if not generated(site.read(site.hook(stage)))]
        program = site.find(*programs(site, "pre-commit"))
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
    if stage in scripts.SETTINGS:
        return _missing(jobs, "scripts", scripts.NAME, scripts.SETTINGS[stage])
    if stage in REINDEX_HOOKS:
        return _missing(jobs, "commands", "guard", {"run": f"guard hook {stage} || true"})
    return _missing(jobs, "commands", "guard", {"run": f"guard hook {stage}"})


def _missing(jobs: Jobs, kind: str, name: str, settings: dict[str, Any]) -> list[Addition]:
    present = mapping(mapping(jobs.hook.get(kind)).get(name))
    return [Addition([jobs.stage, kind, name, key], value) for key, value in settings.items() if key not in present]
