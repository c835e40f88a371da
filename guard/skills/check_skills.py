"""Choosing the skills that a run answers for, and running their rules."""

from collections.abc import Container, Iterable, Iterator
from typing import TYPE_CHECKING

from guard.config.context import Checked, Context
from guard.core.paths import folder_of
from guard.core.rule import Problem, located
from guard.repo.listing import Entry
from guard.skills import clients
from guard.skills.examiner import examiner_of
from guard.skills.facts import Skill
from guard.skills.find import MAX_SIZE, affected_of, is_skill_file, possible_owners, skills_of
from guard.skills.neighbourhood import Neighbourhood
from guard.skills.one_by_one import OneByOne
from guard.skills.rules import strays, table, text
from guard.skills.rules.links import Links, Page, is_sample
from guard.skills.rules.named_files import NamedFiles
from guard.skills.targets import Targets

if TYPE_CHECKING:
    from guard.skills.policies import Policies

RULES = table.RULES


def check(context: Context) -> Checked:
    return _SkillCheck(context).run()


class _SkillCheck:
    """A skill whose SKILL.md is in scope answers for everything. Any other answers only for what the scope does to it:
    for those of its files that are in scope, and for what it needs that the change takes away."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.scope = context.scope
        self.snapshot = context.snapshot
        self.config = context.config
        self.skills = context.shared(skills_of)
        self.examiner = context.shared(examiner_of)
        self.targets = Targets(self.scope)
        self.links = Links(self.targets, self.examiner.reading)
        self.entries = self.skills.edited(self.scope)

    def run(self) -> Checked:
        policies = self._policies()
        one_by_one = OneByOne(self.context, self.targets, policies)
        problems = one_by_one.check(self.entries)
        touched = self._touched_in_other_files()
        problems += one_by_one.check_parts(touched)
        if policies:
            problems += policies.missing_files(touched, only_if_taken=True)
        problems += self._check_other_files({*one_by_one.summaries, *(skill.folder for skill in touched)})
        problems += strays.loose(self.skills, self.scope, self.targets)
        problems += Neighbourhood(self.context, one_by_one.summaries).problems()
        misnamed = list(strays.misnamed(self.skills, self.scope))
        broken = list(self._check_what_is_taken())
        folders: set[str | None] = {*self.entries, *(skill.folder for skill in touched)}
        folders.update(folder_of(problem.path) for problem in misnamed)
        folders.update(self.skills.owner(problem.path) for problem in broken)
        weighed = [self._weighed(problem) for problem in problems + misnamed + broken]
        return Checked(weighed, len(folders - {None}))

    def _weighed(self, problem: Problem) -> Problem:
        return clients.weighed(problem, self.config.clients, self.snapshot.in_context(problem.path))

    def _policies(self) -> "Policies | None":
        if not self.config.policies:
            return None
        from guard.skills.policies import Policies  # few teams have one

        return Policies(self.config.policies, self.scope, self.targets, self.examiner.reading)

    def _touched_in_other_files(self) -> list[Skill]:
        if self.scope.is_whole:
            return []
        others = sorted(self.context.shared(affected_of) - self.entries.keys())
        return self.examiner.skills(self.skills.among(others))

    def _check_other_files(self, skills: set[str]) -> Iterator[Problem]:
        folders = self._with_owners(self._files_to_read(), skills)
        for file, data in self.snapshot.read(folders, MAX_SIZE):
            yield from located(text.hidden_in(data or b""), file.path)
        pages = [page for page in self.links.pages(folders) if not is_sample(page)]
        yield from self.links.dead(pages)

    def _files_to_read(self) -> list[Entry]:
        """A skill can hold a thousand files, so naming a folder is not enough."""
        if self.context.strict or self.scope.changes is not None:
            return self.scope.entries
        return list(filter(None, map(self.snapshot.get, self.scope.named or ())))

    def _with_owners(self, entries: Iterable[Entry], folders: Container[str]) -> dict[Entry, str]:
        """The files that belong to these skills and are not their SKILL.md, each with its skill's folder."""
        found = {}
        owners: dict[str, str | None] = {}  # the same for all files in one folder, except at the root
        for entry in entries:
            near = folder_of(entry.path) or entry.path
            if near not in owners:
                owners[near] = next((folder for folder in possible_owners(entry.path) if folder in folders), None)
            owner = owners[near]
            if owner is None or not entry.is_file or is_skill_file(entry.path):
                continue
            if not self.config.hides(entry.path):
                found[entry] = owner
        return found

    def _check_what_is_taken(self) -> Iterator[Problem]:
        if not self.scope.gone:
            return
        signs = self.scope.telling_names | {"%"}  # a link may spell a name with escapes
        skill_files = self.examiner.mentioning(self.snapshot.ending("skill.md"), signs)
        entries = {
            folder: entry for folder, entry in self.skills.by_folder(skill_files).items() if folder not in self.entries
        }
        others = self.examiner.skills(entries)
        yield from NamedFiles(self.skills, self.targets, self.examiner.reading).taken(others)
        folders = self._with_owners(self.links.mentioning(self.snapshot.ending(".md"), signs), self.skills.all)
        for catalog in map(self.snapshot.get, self.config.catalogs):
            if catalog and catalog.is_file:
                folders.setdefault(catalog, folder_of(catalog.path))
        yield from self.links.taken([*map(Page.of, others), *self.links.pages(folders)])
