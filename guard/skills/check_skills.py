"""Choosing the skills that a run answers for, and running their rules."""

from collections import defaultdict
from collections.abc import Iterator

from guard.config.context import Checked, Context
from guard.core.rule import Problem, apply
from guard.repo.listing import LINK, Entry
from guard.repo.snapshots.snapshot import join
from guard.skills import clients, form
from guard.skills.dead_links import DeadLinks
from guard.skills.examiner import examiner_of
from guard.skills.find import SKILL_FILE, folder_of, gone_paths, skills_of
from guard.skills.rules import fields, keys, place
from guard.skills.rules.place import Placed, broken_link

RULES = (*form.RULES, *fields.RULES, *keys.RULES, *place.RULES)

_FEW = 20  # earlier versions that are quicker to parse than the names of a whole library are to look up


def check(context: Context) -> Checked:
    skill_check = _SkillCheck(context)
    problems = [clients.weighed(problem) for problem in skill_check.problems()]
    return Checked(problems, len(skill_check.checked))


class _SkillCheck:
    def __init__(self, context: Context) -> None:
        self.scope = context.scope
        self.snapshot = context.snapshot
        self.skills = context.shared(skills_of)
        self.examiner = context.shared(examiner_of)
        self.checked: set[str] = set()
        self._gone = gone_paths(self.scope)
        self._dead_links = DeadLinks(self.skills, self._gone)

    def problems(self) -> Iterator[Problem]:
        edited = self.skills.edited(self.scope)
        yield from self._check(edited, self.skills.misnamed(self.scope))
        if self._gone:
            yield from self._check_links_to_gone(edited)

    def _check(self, edited: dict[str, Entry], misnamed: list[Entry]) -> Iterator[Problem]:
        by_id = {rule.id: rule for rule in RULES}
        files = {folder: file for folder, entry in edited.items() if (file := self.snapshot.follow(entry))}
        known = self.examiner.facts(files.values())
        namesakes = self._namesakes({folder: known[file].name for folder, file in files.items() if folder})
        for folder, entry in edited.items():
            link = self.snapshot.target(entry) if entry.mode == LINK else None
            if file := files.get(folder):
                facts = known[file]
                dead = list(self._dead_links.of(folder, file, facts)) if facts.links else ()
                twins, context = namesakes.get(folder, ()), self.snapshot.in_context(folder)
                name_place = facts.name_line, facts.name_column
                skill = Placed(folder, entry.path, facts.name, name_place, link, None, twins, dead, context)
                for raised in facts.raised:
                    yield raised.problem(by_id[raised.rule_id], file.path)
            else:
                skill = Placed(folder, entry.path, link=link, link_fault=self._link_fault(entry))
            yield from apply(place.RULES, skill, (file or entry).path)
        for entry in misnamed:
            yield from apply(place.RULES, Placed(folder_of(entry.path), entry.path))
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
        summaries = self.examiner.summaries(list(others.values()))
        all_names = names | {folder: summaries[file].name for folder, file in others.items()}
        for folder, name in all_names.items():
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

    def _check_links_to_gone(self, edited: dict[str, Entry]) -> Iterator[Problem]:
        files = ((folder, self.snapshot.follow(entry)) for folder, entry in self.skills.all.items())
        others = {folder: file for folder, file in files if file and folder not in edited}
        known = self.examiner.facts(others.values())
        for folder, file in others.items():
            if known[file].links and (broken := self._dead_links.newly(folder, file, known[file])):
                self.checked.add(folder)
                yield from apply([broken_link], Placed(folder, file.path, dead_links=broken), file.path)
