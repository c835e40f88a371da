"""Whether the jobs in lefthook's config would run guard."""

import os
import re
from collections.abc import Iterator
from typing import Any

from guard.core.stages import REINDEX_HOOKS
from guard.setup.editing.documents import items, mapping
from guard.setup.routes import Gap, Route
from guard.setup.scripts.calls import script_routes
from guard.setup.site import Site

_GIT_STATES = ("merge", "rebase", "merge-commit")
_FILE_FILTERS = ("glob", "files", "file_types", "exclude")


class Jobs:
    """Those of one stage."""

    def __init__(self, site: Site, config: dict[str, Any], stage: str) -> None:
        self.site = site
        self.config = config
        self.stage = stage
        self.hook = mapping(config.get(stage))

    def script(self, name: str) -> str:
        return self.site.path(os.path.join(str(self.config.get("source_dir", ".lefthook")), self.stage, name))

    def routes(self) -> list[Route]:
        """Each call of guard, as if nothing skipped the whole stage."""
        return [route for job in self._all() for route in self._routes(job)]

    def skipped(self) -> Gap | None:
        return self._condition(self.hook, f"all of {self.stage}")

    def note(self) -> str:
        states = [state for state in _GIT_STATES if state in items(self.hook.get("skip"))]
        if states:
            return f"lefthook skips it during a {' or '.join(states)}"
        return ""

    def _all(self) -> Iterator[dict[str, Any]]:
        yield from _flattened(self.hook.get("jobs"), {})
        for name, job in mapping(self.hook.get("commands")).items():
            yield {"name": name} | mapping(job)
        for name, job in mapping(self.hook.get("scripts")).items():
            yield {"name": name, "script": name} | mapping(job)

    def _routes(self, job: dict[str, Any]) -> list[Route]:
        if "script" in job:
            path = self.script(str(job["script"]))
            found = script_routes(self.site, self.site.read(path), self.stage, f"lefthook ({self.site.shown(path)})")
        else:
            command = re.sub(r"\{[012]\}", "$@", f"{str(job.get('run')).rstrip()} {job.get('args', '')}")
            found = script_routes(self.site, command, self.stage, "lefthook")
        return [route._replace(gap=route.gap or self._gap(job)).apart() for route in found]

    def _gap(self, job: dict[str, Any]) -> Gap | None:
        name = str(job.get("name", "guard"))
        labels = {name, *" ".join(map(str, items(job.get("tags")))).split()}
        if labels & set(self.site.variable("LEFTHOOK_EXCLUDE").split(",")):
            return Gap(f"LEFTHOOK_EXCLUDE skips `{name}`", "unset LEFTHOOK_EXCLUDE")
        if labels & set(map(str, items(self.hook.get("exclude_tags")))):
            return Gap(f"`exclude_tags` skips `{name}`", "take it out of `exclude_tags` in lefthook's config")
        return self._condition(job, f"`{name}`") or self._lacks_input(job, name)

    def _condition(self, holder: dict[str, Any], what: str) -> Gap | None:
        """A commit may be skipped in a merge or a rebase, as git itself skips most of those. The push checks it."""
        conditions = [each for each in items(holder.get("skip")) if each is not False]
        if self.stage != "pre-push":
            conditions = [each for each in conditions if each not in _GIT_STATES]
        if conditions:
            return Gap(f"lefthook's config skips {what}", f"remove `skip` from {what} in lefthook's config")
        if holder.get("only", True) is not True:
            return Gap(f"lefthook runs {what} only at times", f"remove `only` from {what} in lefthook's config")
        return None

    def _lacks_input(self, job: dict[str, Any], name: str) -> Gap | None:
        """lefthook skips a command, but not a script, when it finds no file for it."""
        is_command = "script" not in job
        if self.stage == "pre-push" and is_command:
            return Gap(f"lefthook skips the command `{name}` when the branch that is checked out has nothing to push")
        if self.stage == "pre-push" and not job.get("use_stdin"):
            return Gap(f"`{name}` is not told what is pushed", "give it `use_stdin: true` in lefthook's config")
        is_filtered = any(holder.get(key) for holder in (self.hook, job) for key in _FILE_FILTERS) or job.get("root")
        if is_command and is_filtered and self.stage not in REINDEX_HOOKS:
            return Gap(f"lefthook runs `{name}` only for some files", "remove its filters from lefthook's config")
        return None


def _flattened(jobs: object, inherited: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for job in map(mapping, items(jobs)):
        job = inherited | job
        group = job.pop("group", None)
        if group:
            yield from _flattened(mapping(group).get("jobs"), job)
        else:
            yield job
