"""Whether a path leads anywhere in a snapshot, and whether a change has taken away what it led to."""

import posixpath
from functools import cached_property

from guard.core.paths import is_within_any, join
from guard.repo.listing import EXECUTABLE, FILE, LINK
from guard.repo.scope import Scope
from guard.skills.find import ROOT_SKILL_PARTS


class Contents:
    """What a skill's folder holds, by paths that start there. Most of what the skill refers to is among them."""

    def __init__(self, modes: dict[str, str]) -> None:
        self.modes = modes

    @cached_property
    def by_lower_case(self) -> dict[str, str]:
        """Each name as the file is spelt."""
        return {name.lower(): name for name in self.modes}

    @cached_property
    def top_folders(self) -> set[str]:
        return {name.partition("/")[0] for name in self.modes if "/" in name}

    def rules_out(self, name: str) -> bool:
        """Whether a path starts with something that is not here, and cannot come back from there."""
        top, _, _ = name.partition("/")
        return top not in ("", ".") and top not in self.modes and top not in self.top_folders and ".." not in name


class Targets:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._snapshot = scope.snapshot
        self._is_whole = scope.is_whole
        self.gone = scope.gone
        self._contents: dict[str, Contents] = {}
        self._existing: dict[str, bool] = {}

    def contents(self, skill: str) -> Contents:
        if skill not in self._contents:
            self._contents[skill] = Contents(self._modes_below(skill))
        return self._contents[skill]

    def _modes_below(self, skill: str) -> dict[str, str]:
        if not skill:
            return {entry.path: entry.mode for part in ROOT_SKILL_PARTS for entry in self._snapshot.under(part)}
        if self._is_whole:
            return self._snapshot.listing.modes_below(skill)
        return {entry.path.removeprefix(skill + "/"): entry.mode for entry in self._snapshot.under(skill)}

    def has_top_folder(self, skill: str, name: str) -> bool:
        if self._is_all_listed(skill):
            return name in self.contents(skill).top_folders
        return self._snapshot.is_folder(join(skill, name))

    def _is_all_listed(self, skill: str) -> bool:
        """The root holds more than its skill's contents, and outside git a folder may be empty."""
        return bool(skill and self._snapshot.repo)

    def exists(self, path: str) -> bool:
        """Also true where guard cannot tell: outside the repository, and inside a submodule."""
        if path not in self._existing:
            self._existing[path] = self._is_there(self._snapshot.resolve(path))
        return self._existing[path]

    def exists_from(self, skill: str, path: str) -> bool:
        """The same for a path that starts at a skill's folder, whose contents mostly settle it."""
        name = path.removeprefix("./")
        contents = self.contents(skill)
        if contents.modes.get(name) in (FILE, EXECUTABLE):
            return True
        # Only in a whole check, since an editor's snapshot watches for the paths that it is asked about.
        if self._is_whole and self._is_all_listed(skill) and contents.rules_out(name):
            return False
        return self.exists(join(skill, path))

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
            if way in self._scope.emptied or is_within_any(way, self.gone):
                return True
        return False

    def may_be_taken(self, path: str) -> bool:
        """A quick test that holds for every path that was taken, whichever folder it starts from."""
        return not self._scope.telling_names.isdisjoint(path.split("/"))
