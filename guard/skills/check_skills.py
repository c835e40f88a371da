"""Choosing the skills that a run answers for, and running their rules."""

from collections.abc import Iterable, Iterator

from guard.config.context import Checked, Context
from guard.core.rule import Problem
from guard.repo.listing import LINK, Entry
from guard.skills import clients, form
from guard.skills.examiner import examiner_of
from guard.skills.facts import Skill
from guard.skills.find import affected_of, folder_of, skills_of
from guard.skills.neighbourhood import Neighbourhood
from guard.skills.rules import codex, fields, keys, neighbours, place, scripts, strays, text
from guard.skills.rules.links import BROKEN_LINK, LINK_LEAVES, Links, hidden_in_files, leaving
from guard.skills.rules.listing import LISTING_BUDGET
from guard.skills.rules.named_files import MISSING_FILE, NamedFiles
from guard.skills.rules.policy import POLICY
from guard.skills.targets import Targets

RULES = (
    *form.RULES,
    *fields.RULES,
    *keys.RULES,
    *text.RULES,
    *place.RULES,
    *strays.RULES,
    *neighbours.RULES,
    LISTING_BUDGET,
    BROKEN_LINK,
    LINK_LEAVES,
    MISSING_FILE,
    *scripts.RULES,
    codex.CODEX_SETTINGS,
    POLICY,
)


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
        self.links = Links(self.snapshot, self.targets)
        self.named_files = NamedFiles(self.skills, self.targets)
        self.entries = self.skills.edited(self.scope)
        self.edited = self.examiner.skills(self.entries)
        self.touched: list[Skill] = []  # only in their other files
        if not self.scope.is_whole:
            others = sorted(context.shared(affected_of) - self.entries.keys())
            self.touched = self.examiner.skills(self.skills.among(others))

    def run(self) -> Checked:
        misnamed = list(strays.misnamed(self.skills, self.scope))
        problems = [*self._check_edited(), *self._check_other_files(), *self._check_surroundings(), *misnamed]
        if self.config.policies:
            problems = self._with_policies(problems)
        broken = list(self._check_what_is_taken())
        folders = {*self.entries, *(skill.folder for skill in self.touched)}
        folders.update(folder_of(problem.path) for problem in misnamed)
        folders.update(filter(None, (self.skills.owner(problem.path) for problem in broken)))
        return Checked([self._weighed(problem) for problem in problems + broken], len(folders))

    def _weighed(self, problem: Problem) -> Problem:
        return clients.weighed(problem, self.config.clients, self.snapshot.in_context(problem.path))

    def _check_edited(self) -> Iterator[Problem]:
        for folder, entry in self.entries.items():
            yield from place.check_depth(entry, self.snapshot.in_context(folder))
            if entry.mode == LINK:
                yield place.check_link(entry, self.snapshot)
        configured = {level.rule_id for level in self.config.levels}
        rules = {
            rule.id: rule for rule in RULES if self.context.strict or not rule.strict_only or rule.id in configured
        }
        for skill in self.edited:
            for raised in skill.facts.raised:
                if raised.rule_id in rules:
                    yield raised.problem(rules[raised.rule_id], skill.file.path)
            yield from place.check_name(skill, self.snapshot.in_context(skill.folder))
            if skill.facts.links:
                yield from self.links.dead(skill.file, skill.folder, skill.facts.links, only_if_taken=False)
            if LINK_LEAVES.id in rules:
                yield from leaving(skill)
        yield from self.named_files.missing(self.edited, only_if_taken=False)

    def _check_other_files(self) -> Iterator[Problem]:
        skills = self.edited + self.touched
        yield from scripts.check_scripts(self.scope, skills)
        yield from codex.check_settings(self.scope, skills)
        if self.scope.is_whole and not self.context.strict:
            return
        folders = {file: folder for file, folder in self._files_of(skills).items() if self._is_read(file)}
        yield from hidden_in_files(self.snapshot, folders)
        yield from self.links.dead_in_pages(folders, only_if_taken=False)

    def _is_read(self, file: Entry) -> bool:
        """A skill can hold a thousand files, so naming its folder is not enough."""
        if self.scope.named and not self.context.strict:
            return file.path in self.scope.named
        return self.scope.touches(file.path)

    def _files_of(self, skills: Iterable[Skill]) -> dict[Entry, str]:
        """Their other files, each with its skill's folder."""
        folders = {file: skill.folder for skill in skills for file in self.skills.files(skill.folder)}
        return {file: folder for file, folder in folders.items() if file.is_file and not self.config.hides(file.path)}

    def _check_surroundings(self) -> Iterator[Problem]:
        yield from strays.loose(self.skills, self.scope, self.targets)
        yield from Neighbourhood(self.context, self.edited).problems()

    def _check_what_is_taken(self) -> Iterator[Problem]:
        if not self.targets.gone:
            return
        every = self.examiner.skills(self.skills.all)
        others = [skill for skill in every if skill.folder not in self.entries]
        for skill in others:
            yield from self.links.dead(skill.file, skill.folder, skill.facts.links, only_if_taken=True)
        yield from self.named_files.missing(others, only_if_taken=True)
        pages = self._files_of(every)
        for path in self.config.catalogs:
            catalog = self.snapshot.get(path)
            if catalog and catalog.is_file:
                pages.setdefault(catalog, folder_of(path))
        yield from self.links.dead_in_pages(pages, only_if_taken=True)

    def _with_policies(self, problems: list[Problem]) -> list[Problem]:
        """With their breaches, and without complaints about keys that a schema names."""
        from guard.skills.policies import Policies  # it loads the parsers, which other repeated checks do without

        policies = Policies(self.config.policies, self.snapshot, self.targets)
        breaches = [
            *policies.breaches(self.edited),
            *policies.missing_files(self.edited, only_if_taken=False),
            *policies.missing_files(self.touched, only_if_taken=True),
        ]

        def is_accepted(problem: Problem) -> bool:
            is_about_a_key = problem.rule in (keys.spec_key, keys.key_typo)
            return is_about_a_key and (problem.line, problem.column) in policies.named_keys.get(problem.path, ())

        return [problem for problem in problems if not is_accepted(problem)] + breaches
