"""Choosing the skills that a run answers for, and running their rules."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from guard.repo.scope import Scope
from guard.repo.snapshot import LINK, Entry, join, parents
from guard.rule import Raised, apply
from guard.skills.find import Skills, folder_of

if TYPE_CHECKING:
    from guard.skills.facts import Examiner, Facts


class SkillCheck:
    """Iterate for the problems. A commit that touches no skill imports no parser and no database."""

    def __init__(self, skills: Skills, scope: Scope) -> None:
        self.skills, self.scope, self.snapshot = skills, scope, scope.snapshot
        self.checked: set[str] = set()

    @cached_property
    def examiner(self) -> "Examiner":
        from guard.skills.facts import Examiner

        return Examiner(self.snapshot)

    def __iter__(self) -> Iterator[Raised]:
        edited, misnamed = self.skills.edited(self.scope), self.skills.misnamed(self.scope)
        if edited or misnamed:
            yield from self._check(edited, misnamed)
        if self._gone and self.skills.all:
            yield from self._check_links_to_gone(edited)
        if self.scope.is_whole or self.scope.entries or self.scope.deleted:
            from guard.skills.drift_check import DriftCheck

            yield from DriftCheck(self.skills, self.scope, lambda: self.examiner)

    def _check(self, edited: dict[str, Entry], misnamed: list[Entry]) -> Iterator[Raised]:
        from guard.skills.field_rules import FILE_RULES
        from guard.skills.place_rules import RULES, Placed

        by_id = {rule.id: rule for rule in FILE_RULES}
        files = {folder: self.snapshot.follow(entry) for folder, entry in edited.items()}
        known = self.examiner.facts(filter(None, files.values()))
        namesakes = self._namesakes(edited)
        for folder, entry in edited.items():
            file, link = files[folder], self.snapshot.target(entry) if entry.mode == LINK else None
            if file:
                facts = known[file]
                dead = list(self._dead_links(folder, file, facts))
                twins = [other for other in namesakes.get((folder_of(folder), facts.name), ()) if other != folder]
                skill = Placed(folder, entry.path, facts.name, facts.name_place, link, None, folder and twins, dead)
                yield from ((by_id[rule], each._replace(path=file.path)) for rule, each in facts.problems())
            else:
                skill = Placed(folder, entry.path, link=link, link_fault=self._link_fault(entry))
            yield from apply(RULES, skill, (file or entry).path)
        for entry in misnamed:
            yield from apply(RULES, Placed(folder_of(entry.path), entry.path))
        self.checked.update(edited, (folder_of(entry.path) for entry in misnamed))

    def _link_fault(self, link: Entry) -> str | None:
        target = self.snapshot.resolve(link.path)
        if target is None:
            return "lies outside the repository"
        return None if self.snapshot.in_submodule(target) else "is not a file of the repository"

    def _namesakes(self, edited: dict[str, Entry]) -> dict[tuple[str, str | None], list[str]]:
        """The skills beside the edited ones, by parent folder and name. A few stand for a crowd."""
        near = set(map(folder_of, edited))
        siblings = {
            folder: file
            for folder, entry in self.skills.all.items()
            if folder and folder_of(folder) in near and (file := self.snapshot.follow(entry))
        }
        groups: dict[tuple[str, str | None], list[str]] = defaultdict(list)
        for folder, name in zip(siblings, self.examiner.names(list(siblings.values())), strict=True):
            if len(group := groups[folder_of(folder), name]) < 4:
                group.append(folder)
        return groups

    def _dead_links(self, folder: str, file: Entry, facts: "Facts") -> Iterator[tuple[str, int, int, str | None]]:
        for target, line, column in facts.links:
            paths = list(self._paths(target, folder, file))
            if not any(map(self._exists, paths)):
                lowered = posixpath.normpath(paths[0]).lower()
                other = (entry.path for entry in self.skills.files(folder) if entry.path.lower() == lowered)
                yield target, line, column, next((path.removeprefix(folder + "/") for path in other), None)

    def _paths(self, target: str, folder: str, file: Entry) -> Iterator[str]:
        """A linked SKILL.md may mean its targets from either of its folders."""
        from guard.skills.links import spellings

        return (
            join(start, name) for start in dict.fromkeys([folder, folder_of(file.path)]) for name in spellings(target)
        )

    def _exists(self, path: str) -> bool:
        """Also true where guard cannot tell."""
        if (entry := self.snapshot.get(path)) and entry.is_file:
            return True
        real = self.snapshot.resolve(path)
        return real is None or bool(
            self.snapshot.get(real) or self.snapshot.is_folder(real) or self.snapshot.in_submodule(real)
        )

    @cached_property
    def _gone(self) -> set[str]:
        """Paths through which a link may have led before this change."""
        changes = (self.scope.changes or {}).values()
        return self.scope.deleted | {change.path for change in changes if change.before and change.mode == LINK}

    def _check_links_to_gone(self, edited: dict[str, Entry]) -> Iterator[Raised]:
        from guard.skills.place_rules import Placed, broken_link

        emptied = {folder for path in self._gone for folder in parents(path)}

        def broke(path: str) -> bool:
            ways = {posixpath.normpath(path), self.snapshot.resolve(path) or ""}
            return any(way in emptied or not self._gone.isdisjoint((way, *parents(way))) for way in ways if way)

        others = {
            folder: self.snapshot.follow(entry) for folder, entry in self.skills.all.items() if folder not in edited
        }
        known = self.examiner.facts(filter(None, others.values()))
        for folder, file in others.items():
            if file and known[file].links:
                dead = self._dead_links(folder, file, known[file])
                if broken := [link for link in dead if any(map(broke, self._paths(link[0], folder, file)))]:
                    self.checked.add(folder)
                    yield from apply([broken_link], Placed(folder, file.path, dead_links=broken), file.path)
