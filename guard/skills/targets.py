"""Whether a path leads anywhere in a snapshot, and whether a change has taken away what it led to."""

import posixpath
from functools import cached_property

from guard.core.paths import base_name, folder_of, join, parents
from guard.repo.listing import LINK, Entry
from guard.repo.scope import Scope
from guard.skills.find import ROOT_SKILL_PARTS, gone_paths


class Listed:
    """The files and links in one part of a snapshot."""

    def __init__(self, entries: list[Entry]) -> None:
        self.by_path = {entry.path: entry for entry in entries}

    @cached_property
    def by_lower_case(self) -> dict[str, str]:
        return {path.lower(): path for path in self.by_path}


class Targets:
    def __init__(self, scope: Scope) -> None:
        self._snapshot = scope.snapshot
        self._is_whole = scope.is_whole
        self.gone = gone_paths(scope)
        self._listed: dict[str, Listed] = {}
        self._existing: dict[str, bool] = {}

    def near(self, skill: str) -> Listed:
        """At least the files of a skill's folder. Most of what the skill refers to is among them."""
        part = skill
        if self._is_whole:  # one listing of the parent is far quicker than one for each skill
            part = folder_of(skill) or skill
        if part not in self._listed:
            folders = [part] if part else ROOT_SKILL_PARTS
            self._listed[part] = Listed([entry for folder in folders for entry in self._snapshot.under(folder)])
        return self._listed[part]

    def in_other_case(self, skill: str, name: str) -> str | None:
        """The name of a skill's file as the file is spelt."""
        path = self.near(skill).by_lower_case.get(join(skill, name).lower())
        return path and path.removeprefix(skill + "/")

    def file(self, path: str) -> Entry | None:
        """The regular file that a path leads to."""
        entry = self._snapshot.get(self._snapshot.resolve(path) or "")
        if entry and entry.is_file:
            return entry
        return None

    def exists(self, path: str) -> bool:
        """Also true where guard cannot tell: outside the repository, and inside a submodule."""
        if path not in self._existing:
            self._existing[path] = self._is_there(self._snapshot.resolve(path))
        return self._existing[path]

    def _is_there(self, real: str | None) -> bool:
        if not real:
            return True
        entry = self._snapshot.get(real)
        if entry:
            return entry.mode != LINK  # only links that go round in a circle end at a link
        return self._snapshot.is_folder(real) or self._snapshot.in_submodule(real)

    def was_taken(self, path: str) -> bool:
        """For a path that leads nowhere: whether that is this change's doing."""
        for way in filter(None, {posixpath.normpath(path), self._snapshot.resolve(path)}):
            if way in self._emptied or not self.gone.isdisjoint((way, *parents(way))):
                return True
        return False

    def may_be_taken(self, path: str) -> bool:
        """A quick test that holds for every path that was taken, whichever folder it starts from."""
        return not self._telling_names.isdisjoint(path.split("/"))

    @cached_property
    def _emptied(self) -> set[str]:
        above = {folder for path in self.gone for folder in parents(path)}
        return {folder for folder in above if not self._snapshot.is_folder(folder)}

    @cached_property
    def _telling_names(self) -> set[str]:
        links = (link.path for link in self._snapshot.links)
        return set(map(base_name, self.gone.union(self._emptied, links)))
