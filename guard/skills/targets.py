"""Whether a path leads anywhere in a snapshot, and whether a change has taken away what it led to."""

import posixpath
from functools import cached_property

from guard.core.paths import parents
from guard.repo.listing import LINK
from guard.repo.scope import Scope
from guard.skills.find import ROOT_SKILL_PARTS, gone_paths


class Targets:
    def __init__(self, scope: Scope) -> None:
        self._snapshot = scope.snapshot
        self.gone = gone_paths(scope)
        self._names: dict[str, set[str]] = {}
        self._existing: dict[str, bool] = {}

    def names_in(self, folder: str) -> set[str]:
        """The files in a skill's folder, as paths from there. Most of what the skill refers to is among them."""
        if folder not in self._names:
            parts = [folder] if folder else ROOT_SKILL_PARTS
            entries = [entry for part in parts for entry in self._snapshot.under(part)]
            prefix = folder + "/"
            self._names[folder] = {entry.path.removeprefix(prefix) for entry in entries if entry.mode != LINK}
        return self._names[folder]

    def exists(self, path: str) -> bool:
        """Also true where guard cannot tell: outside the repository, and inside a submodule."""
        snapshot = self._snapshot
        real = snapshot.resolve(path)
        if not real:
            return True
        if real not in self._existing:
            self._existing[real] = bool(snapshot.get(real)) or snapshot.is_folder(real) or snapshot.in_submodule(real)
        return self._existing[real]

    def was_taken(self, path: str) -> bool:
        """For a path that leads nowhere: whether that is this change's doing."""
        for way in filter(None, {posixpath.normpath(path), self._snapshot.resolve(path)}):
            if way in self._emptied or not self.gone.isdisjoint((way, *parents(way))):
                return True
        return False

    @cached_property
    def _emptied(self) -> set[str]:
        return {folder for path in self.gone for folder in parents(path)}
