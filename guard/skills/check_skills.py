"""Choosing the skills that a run answers for, and running their rules."""

from collections.abc import Container, Iterable, Iterator

from guard.config.context import Checked, Context
from guard.core.paths import folder_of
from guard.core.rule import Problem, located
from guard.repo.listing import LINK, Entry
from guard.skills import clients, form
from guard.skills.examiner import examiner_of
from guard.skills.facts import Raised, Skill
from guard.skills.find import MAX_SIZE, affected_of, is_skill_file, possible_owners, skills_of
from guard.skills.neighbourhood import Neighbourhood
from guard.skills.rules import codex, fields, keys, neighbours, place, scripts, strays, text
from guard.skills.rules.links import BROKEN_LINK, LINK_LEAVES, Links, Page, is_sample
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
_BY_ID = {rule.id: rule for rule in RULES}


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
        self.named_files = NamedFiles(self.skills, self.targets, self.examiner.reading)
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
        folders: set[str | None] = {*self.entries, *(skill.folder for skill in self.touched)}
        folders.update(folder_of(problem.path) for problem in misnamed)
        folders.update(self.skills.owner(problem.path) for problem in broken)
        return Checked([self._weighed(problem) for problem in problems + broken], len(folders - {None}))

    def _weighed(self, problem: Problem) -> Problem:
        return clients.weighed(problem, self.config.clients, self.snapshot.in_context(problem.path))

    def _check_edited(self) -> Iterator[Problem]:
        for folder, entry in self.entries.items():
            yield from place.check_depth(entry, self.snapshot.in_context(folder))
            if entry.mode == LINK:
                yield place.check_link(entry, self.snapshot)
        for skill in self.edited:
            yield from _revived(skill.facts.raised, skill.file)
            yield from place.check_name(skill, self.snapshot)
        pages = [Page.of(skill) for skill in self.edited if skill.facts.linked]
        yield from self.links.dead(pages)
        yield from self.named_files.missing(self.edited)
        if any(self.config.may_show(rule, self.context.strict) for rule in RULES if rule.strict_only):
            yield from self.links.leaving(pages)
            for file, raised in self.examiner.strictly(skill.file for skill in self.edited).items():
                yield from _revived(raised, file)

    def _check_other_files(self) -> Iterator[Problem]:
        skills = self.edited + self.touched
        yield from scripts.check_scripts(self.scope, skills, self.targets, self.examiner.reading)
        yield from codex.check_settings(self.scope, skills, self.targets, self.examiner.reading)
        folders = self._with_owners(self._files_to_read(), {skill.folder for skill in skills})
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

    def _check_surroundings(self) -> Iterator[Problem]:
        yield from strays.loose(self.skills, self.scope, self.targets)
        yield from Neighbourhood(self.context, self.edited).problems()

    def _check_what_is_taken(self) -> Iterator[Problem]:
        if not self.targets.gone:
            return
        entries = {folder: entry for folder, entry in self.skills.all.items() if folder not in self.entries}
        others = self.examiner.skills(entries)
        yield from self.named_files.taken(others)
        folders = self._with_owners(self.snapshot.ending(".md"), self.skills.all)
        for catalog in map(self.snapshot.get, self.config.catalogs):
            if catalog and catalog.is_file:
                folders.setdefault(catalog, folder_of(catalog.path))
        yield from self.links.taken([*map(Page.of, others), *self.links.pages(folders)])

    def _with_policies(self, problems: list[Problem]) -> list[Problem]:
        """With their breaches, and without complaints about keys that a schema names."""
        from guard.skills.policies import Policies  # it loads the parsers, which other repeated checks do without

        policies = Policies(self.config.policies, self.scope, self.targets)
        breaches = [
            *policies.breaches(self.edited),
            *policies.missing_files(self.edited, only_if_taken=False),
            *policies.missing_files(self.touched, only_if_taken=True),
        ]

        def is_accepted(problem: Problem) -> bool:
            is_about_a_key = problem.rule in (keys.spec_key, keys.key_typo)
            return is_about_a_key and (problem.line, problem.column) in policies.named_keys.get(problem.path, ())

        return [problem for problem in problems if not is_accepted(problem)] + breaches


def _revived(raised: Iterable[Raised], file: Entry) -> list[Problem]:
    return [each.problem(_BY_ID[each.rule_id], file.path) for each in raised]
