"""Whether the jobs in lefthook's config would run guard."""

import os
import re
from collections.abc import Iterator
from typing import Any

from guard.core.stages import REINDEX_HOOKS
from guard.setup.editing.documents import items, mapping
from guard.setup.managers.lefthook.config import Merged
from guard.setup.routes import Gap, Route
from guard.setup.scripts import shell
from guard.setup.scripts.calls import Script, script_routes

Job = dict[str, Any]

_GIT_STATES = ("merge", "rebase", "merge-commit")
_FILE_FILTERS = ("glob", "files", "file_types", "exclude")


class Jobs:
    """Those of one stage."""

    def __init__(self, config: Merged, stage: str) -> None:
        self.site = config.site
        self.config = config.data
        self.stage = stage
        self.hook = mapping(config.data.get(stage))
        self.files = [path for path, data in config.files.items() if stage in data]

    def script(self, name: str) -> str:
        """Where lefthook finds a script or, if nowhere, where it looks first."""
        folders = [self.config.get("source_dir", ".lefthook"), self.config.get("source_dir_local", ".lefthook-local")]
        folders += [".config/lefthook", ".config/lefthook-local"]
        paths = [os.path.join(str(folder), self.stage, name) for folder in folders]
        return self.site.first_of(paths) or self.site.path(paths[0])

    def routes(self) -> list[Route]:
        """Each call of guard, as if nothing skipped the whole stage."""
        found = []
        for job in self._all():
            found += self._routes(job)
        return found

    def skipped(self) -> Gap | None:
        return self._condition(self.hook, f"all of {self.stage}")

    def _all(self) -> Iterator[Job]:
        yield from _flattened(self.hook.get("jobs"), {})
        for name, job in mapping(self.hook.get("commands")).items():
            yield {"name": name} | mapping(job)
        for name, job in mapping(self.hook.get("scripts")).items():
            yield {"name": name, "script": name} | mapping(job)

    def _routes(self, job: Job) -> list[Route]:
        if any(map(self._holds, items(job.get("skip")))):
            return []
        if "script" in job:
            script = Script.at(self.site, self.script(str(job["script"])), "lefthook")
        else:
            command = f"{str(job.get('run')).rstrip()} {job.get('args', '')}"
            script = Script(re.sub(r"\{[012]\}", "$@", command), self.files[0], "lefthook")
        states = [state for state in _GIT_STATES if state in items(self.hook.get("skip"))]
        if states:
            script = script._replace(through=f"{script.through}, except in a {' or '.join(states)}")
        found = script_routes(self.site, script, self.stage)
        edit = self.site.edit(script.path)
        return [route._replace(gap=route.gap or self._gap(job)).apart(edit) for route in found]

    def _gap(self, job: Job) -> Gap | None:
        name = str(job.get("name", "guard"))
        tags = " ".join(map(str, items(job.get("tags"))))
        labels = {name, *tags.split()}
        if labels.intersection(self.site.variable("LEFTHOOK_EXCLUDE").split(",")):
            return Gap(f"LEFTHOOK_EXCLUDE skips `{name}`", "unset LEFTHOOK_EXCLUDE")
        if labels.intersection(map(str, items(self.hook.get("exclude_tags")))):
            return self._in_config(f"`exclude_tags` in lefthook's config skips `{name}`")
        return self._condition(job, f"`{name}`") or self._lacks_input(job, name)

    def _condition(self, holder: Job, what: str) -> Gap | None:
        """A commit may be skipped in a merge or a rebase, as git itself skips most of those. The push checks it."""
        conditions = [each for each in items(holder.get("skip")) if each is not False]
        if self.stage != "pre-push":
            conditions = [each for each in conditions if each not in _GIT_STATES]
        if any(self._holds(each) is not False for each in conditions):
            return self._in_config(f"`skip` in lefthook's config skips {what}")
        if holder.get("only", True) is not True:
            return self._in_config(f"`only` in lefthook's config runs {what} only at times")
        return None

    def _holds(self, condition: object) -> bool | None:
        """None unless it is a search such as guard itself writes, since only that can be foretold."""
        words = shell.first_words(str(mapping(condition).get("run")))
        if len(words) != 4 or words[:2] != ["grep", "-qsF"]:
            return None
        text, file = words[2:]
        return text in self.site.read(self.site.path(file))

    def _lacks_input(self, job: Job, name: str) -> Gap | None:
        """lefthook skips a command, but not a script, when it finds no file for it."""
        is_command = "script" not in job
        if self.stage == "pre-push" and is_command:
            return Gap(f"lefthook skips the command `{name}` when the branch that is checked out has nothing to push")
        if self.stage == "pre-push" and not job.get("use_stdin"):
            return self._in_config(f"without `use_stdin: true`, `{name}` is not told what is pushed")
        is_filtered = job.get("root") or any(self.hook.get(key) or job.get(key) for key in _FILE_FILTERS)
        if is_command and is_filtered and self.stage not in REINDEX_HOOKS:
            return self._in_config(f"filters in lefthook's config run `{name}` only for some files")
        return None

    def _in_config(self, problem: str) -> Gap:
        return Gap(problem, self.site.edit(*self.files))


def _flattened(jobs: object, inherited: Job) -> Iterator[Job]:
    for job in map(mapping, items(jobs)):
        job = inherited | job
        group = job.pop("group", None)
        if group:
            yield from _flattened(mapping(group).get("jobs"), job)
        else:
            yield job
