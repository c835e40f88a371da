"""Which of a skill's links lead nowhere in a snapshot, and which of those a change has broken."""

import posixpath
from collections.abc import Iterator
from functools import cached_property
from itertools import filterfalse

from guard.repo.listing import Entry
from guard.repo.snapshots.snapshot import join, parents
from guard.skills.facts import Facts
from guard.skills.find import Skills, folder_of
from guard.skills.reading.links import is_no_file_name

DeadLink = tuple[str, int, int, str | None]  # target, line, column, and a file of that name in another letter case


class DeadLinks:
    """`gone` holds the paths through which a link may have led before the change."""

    def __init__(self, skills: Skills, gone: set[str]) -> None:
        self.skills, self.snapshot, self._gone = skills, skills.snapshot, gone
        self._existing: dict[str | None, bool] = {}

    def of(self, folder: str, file: Entry, facts: Facts) -> Iterator[DeadLink]:
        targets = {target for target, _, _ in facts.links}
        absent = (target for target in targets if not any(map(self._exists, _paths(target, folder, file))))
        if dead := set(filterfalse(is_no_file_name, absent)):
            names = (entry.path.removeprefix(folder + "/") for entry in self.skills.files(folder))
            by_lower_case = {name.lower(): name for name in names}
            for target, line, column in facts.links:
                if target in dead:
                    yield target, line, column, by_lower_case.get(target.lower().removeprefix("./"))

    def _exists(self, path: str) -> bool:
        """Also true where guard cannot tell."""
        if (entry := self.snapshot.get(path)) and entry.is_file:
            return True
        if (real := self.snapshot.resolve(path)) not in self._existing:
            snapshot = self.snapshot
            self._existing[real] = bool(
                not real or snapshot.get(real) or snapshot.is_folder(real) or snapshot.in_submodule(real)
            )
        return self._existing[real]

    def newly(self, folder: str, file: Entry, facts: Facts) -> list[DeadLink]:
        return [link for link in self.of(folder, file, facts) if any(map(self._broke, _paths(link[0], folder, file)))]

    def _broke(self, path: str) -> bool:
        ways = {posixpath.normpath(path), self.snapshot.resolve(path) or ""}
        return any(way in self._emptied or not self._gone.isdisjoint((way, *parents(way))) for way in ways if way)

    @cached_property
    def _emptied(self) -> set[str]:
        return {folder for path in self._gone for folder in parents(path)}


def _paths(target: str, folder: str, file: Entry) -> list[str]:
    """What a link may mean: with or without its escapes and, in a linked SKILL.md, from either of its folders."""
    names = [target]
    if "%" in target:
        from urllib.parse import unquote

        names.append(unquote(target))
    return [join(start, name) for start in {folder, folder_of(file.path)} for name in names]
