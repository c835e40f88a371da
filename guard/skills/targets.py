"""Whether a path leads anywhere in a snapshot, and whether a change has taken away what it led to."""

import posixpath
from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property

from guard.core.paths import base_name, folder_of, join, parents
from guard.repo.listing import LINK, SUBMODULE, Entry
from guard.repo.scope import Scope
from guard.skills.find import ROOT_SKILL_PARTS, gone_paths


class Listed:
    """Everything below some folders of a snapshot, with the mode of each path."""

    def __init__(self, folders: Sequence[str], modes: dict[str, str]) -> None:
        self._prefixes = tuple(folder + "/" for folder in folders)
        self.modes = modes

    @cached_property
    def by_lower_case(self) -> dict[str, str]:
        return {path.lower(): path for path in self.modes}

    def has_folder(self, path: str) -> bool:
        prefix = path + "/"
        at = bisect_left(self._in_order, prefix)
        return at < len(self._in_order) and self._in_order[at].startswith(prefix)

    def settles(self, path: str) -> bool:
        """Whether a path lies here as it is written, with no link or submodule on the way."""
        return path.startswith(self._prefixes) and self._turns.isdisjoint(path.split("/"))

    @cached_property
    def _in_order(self) -> list[str]:
        return sorted(self.modes)

    @cached_property
    def _turns(self) -> set[str]:
        """The names at which a path may lead somewhere else."""
        special = (path for path, mode in self.modes.items() if mode in (LINK, SUBMODULE))
        return {"", ".", "..", *map(base_name, special)}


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
            self._listed[part] = self._list(part)
        return self._listed[part]

    def _list(self, part: str) -> Listed:
        if part and self._is_whole:
            return Listed([part], self._snapshot.listing.modes_below(part))
        folders = [part] if part else ROOT_SKILL_PARTS
        return Listed(folders, {entry.path: entry.mode for folder in folders for entry in self._snapshot.under(folder)})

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

    def exists_near(self, listed: Listed, path: str) -> bool:
        """The same answer, but without a look at the snapshot for most paths that lie in what is listed."""
        path = path.replace("/./", "/")
        if not listed.settles(path):
            return self.exists(path)
        if path in listed.modes:
            return True
        if self._is_whole:
            return listed.has_folder(path)
        return self.exists(path)  # an editor's snapshot watches for the paths that it is asked about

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
