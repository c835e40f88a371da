"""Choosing the skills that a run answers for, and running their rules."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import filterfalse
from typing import TYPE_CHECKING, Any

from guard.findings import Problem
from guard.repo.listing import LINK, Entry
from guard.repo.scope import Scope
from guard.repo.snapshot import join, parents
from guard.rule import Raised, Rule, apply
from guard.skills.find import SKILL_FILE, Skills, folder_of

if TYPE_CHECKING:
    from guard.skills.facts import Examiner, Facts

_FEW = 20  # earlier versions that are quicker to parse than the names of a whole library are to look up


class SkillCheck:
    """Iterate for the problems. A commit that touches no skill imports no parser and no database."""

    def __init__(self, skills: Skills, scope: Scope, is_wanted: Callable[[Rule[Any]], bool]) -> None:
        self.is_wanted = is_wanted
        self.skills, self.scope, self.snapshot = skills, scope, scope.snapshot
        self.checked: set[str] = set()
        self._existing: dict[str | None, bool] = {}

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
        if self.scope.changes != {}:
            from guard.skills.drift_check import DriftCheck

            yield from DriftCheck(self.skills, self.scope, lambda: self.examiner)

    def _check(self, edited: dict[str, Entry], misnamed: list[Entry]) -> Iterator[Raised]:
        from guard.skills.field_rules import FILE_RULES
        from guard.skills.place_rules import RULES, Placed

        by_id = {rule.id: rule for rule in FILE_RULES}
        files = {folder: file for folder, entry in edited.items() if (file := self.snapshot.follow(entry))}
        known = self.examiner.facts(files.values())
        namesakes = self._namesakes({folder: known[file].name for folder, file in files.items() if folder})
        for folder, entry in edited.items():
            link = self.snapshot.target(entry) if entry.mode == LINK else None
            if file := files.get(folder):
                facts = known[file]
                dead = list(self._dead_links(folder, file, facts)) if facts.links else ()
                twins, context = namesakes.get(folder, ()), self.snapshot.in_context(folder)
                skill = Placed(folder, entry.path, facts.name, facts.name_place, link, None, twins, dead, context)
                for rule, *problem in facts.raised:
                    if self.is_wanted(by_id[rule]):
                        yield by_id[rule], Problem.from_plain(problem, file.path)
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

    def _namesakes(self, names: dict[str, str | None]) -> dict[str, list[str]]:
        """For each of these skills, others of its name under its parent folder. A few stand for a crowd."""
        renamed = self._newly_named(names) if len(names) < _FEW else list(names)
        near = set(map(folder_of, renamed))
        others = {
            folder: file
            for folder, entry in (self.skills.all if renamed else {}).items()
            if folder and folder not in names and folder_of(folder) in near and (file := self.snapshot.follow(entry))
        }
        groups: dict[tuple[str, str | None], list[str]] = defaultdict(list)
        for folder, name in (*names.items(), *zip(others, self.examiner.names(list(others.values())), strict=True)):
            if name and len(group := groups[folder_of(folder), name]) < 4:
                group.append(folder)
        crowds = {folder: groups[folder_of(folder), names[folder]] for folder in renamed}
        clashing = self._newly_named({folder: names[folder] for folder, group in crowds.items() if len(group) > 1})
        return {folder: [other for other in crowds[folder] if other != folder] for folder in clashing}

    def _newly_named(self, names: dict[str, str | None]) -> list[str]:
        """An edit that keeps a skill's name brings no clash, so most commits need not read the names of the rest."""
        if not (changes := self.scope.changes):
            return list(names)
        earlier = {
            folder: [entry for entry in change.before if entry.is_file]
            for folder in names
            if (change := changes.get(join(folder, SKILL_FILE)))
        }
        known = self.examiner.facts(entry for entries in earlier.values() for entry in entries)
        return [
            folder for folder, name in names.items() if all(known[old].name != name for old in earlier.get(folder, ()))
        ]

    def _dead_links(self, folder: str, file: Entry, facts: "Facts") -> Iterator[tuple[str, int, int, str | None]]:
        from guard.skills.links import is_no_file_name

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
                if broken := [link for link in dead if any(map(broke, _paths(link[0], folder, file)))]:
                    self.checked.add(folder)
                    yield from apply([broken_link], Placed(folder, file.path, dead_links=broken), file.path)


def _paths(target: str, folder: str, file: Entry) -> list[str]:
    """What a link may mean: with or without its escapes and, in a linked SKILL.md, from either of its folders."""
    names = [target]
    if "%" in target:
        from urllib.parse import unquote

        names.append(unquote(target))
    return [join(start, name) for start in {folder, folder_of(file.path)} for name in names]
