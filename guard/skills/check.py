"""Choosing the skills that a run answers for, and running their rules."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

from guard.findings import Problem
from guard.repo.listing import LINK, Entry
from guard.repo.scope import Scope
from guard.repo.snapshot import join
from guard.rule import Raised, Rule, apply
from guard.skills.find import SKILL_FILE, Skills, folder_of

if TYPE_CHECKING:
    from guard.skills.dead_links import DeadLinks
    from guard.skills.facts import Examiner

_FEW = 20  # earlier versions that are quicker to parse than the names of a whole library are to look up


class SkillCheck:
    """Iterate for the problems. A commit that touches no skill imports no parser and no database."""

    def __init__(self, skills: Skills, scope: Scope, is_wanted: Callable[[Rule[Any]], bool]) -> None:
        self.is_wanted = is_wanted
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
                dead = list(self._dead_links.of(folder, file, facts)) if facts.links else ()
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

    @cached_property
    def _gone(self) -> set[str]:
        """Paths through which a link may have led before this change."""
        changes = (self.scope.changes or {}).values()
        return self.scope.deleted | {change.path for change in changes if change.before and change.mode == LINK}

    @cached_property
    def _dead_links(self) -> "DeadLinks":
        from guard.skills.dead_links import DeadLinks

        return DeadLinks(self.skills, self._gone)

    def _check_links_to_gone(self, edited: dict[str, Entry]) -> Iterator[Raised]:
        from guard.skills.place_rules import Placed, broken_link

        files = ((folder, self.snapshot.follow(entry)) for folder, entry in self.skills.all.items())
        others = {folder: file for folder, file in files if file and folder not in edited}
        known = self.examiner.facts(others.values())
        for folder, file in others.items():
            if known[file].links and (broken := self._dead_links.newly(folder, file, known[file])):
                self.checked.add(folder)
                yield from apply([broken_link], Placed(folder, file.path, dead_links=broken), file.path)
