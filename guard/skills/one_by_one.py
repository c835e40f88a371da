"""Checking each SKILL.md that is in scope. None depends on another, so a library is shared between processes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from guard.config.context import Context
from guard.core.parallel import in_shares
from guard.core.rule import Problem
from guard.repo.listing import LINK, Entry
from guard.skills.examiner import examiner_of
from guard.skills.facts import Raised, Skill, Summary
from guard.skills.find import skills_of
from guard.skills.rules import codex, place, scripts
from guard.skills.rules.keys import key_typo, spec_key
from guard.skills.rules.links import Links, Page
from guard.skills.rules.named_files import NamedFiles
from guard.skills.rules.table import RULES, revived
from guard.skills.targets import Targets

if TYPE_CHECKING:
    from guard.skills.policies import Policies

_LEAST_SHARE = 200  # skills; once their facts are cached, fewer do not pay for a process

KeyPlace = tuple[str, int, int]  # the path, line and column of a key


class _Share(NamedTuple):
    """Plain data, which can pass between processes."""

    summaries: dict[str, Summary]  # by folder
    raised: dict[str, list[Raised]]  # by path
    named_keys: set[KeyPlace]  # those that a policy's schema names


class OneByOne:
    def __init__(self, context: Context, targets: Targets, policies: "Policies | None") -> None:
        self._scope = context.scope
        self._snapshot = context.snapshot
        self._targets = targets
        self._examiner = context.shared(examiner_of)
        self._links = Links(targets, self._examiner.reading)
        self._named_files = NamedFiles(context.shared(skills_of), targets, self._examiner.reading)
        self._policies = policies
        self._is_strict = any(context.config.may_show(rule, context.strict) for rule in RULES if rule.strict_only)
        self.summaries: dict[str, Summary] = {}  # of the skills that have been checked, by folder

    def check(self, entries: dict[str, Entry]) -> list[Problem]:
        shares = in_shares(self._check_share, list(entries.items()), _LEAST_SHARE)
        problems = []
        for share in shares:
            self.summaries |= share.summaries
            for path, raised in share.raised.items():
                problems += revived(raised, path)
        if not self._policies:
            return problems
        named_keys = {key for share in shares for key in share.named_keys}  # linked skills have one file
        return [problem for problem in problems if not _is_about_one_of(named_keys, problem)]

    def _check_share(self, share: Sequence[tuple[str, Entry]]) -> list[_Share]:
        entries = dict(share)
        skills = self._examiner.skills(entries)
        problems = [*self._check_places(entries), *self._check_texts(skills), *self.check_parts(skills)]
        named_keys: set[KeyPlace] = set()
        if self._policies:
            for file, verdict in self._policies.verdicts(skills).items():
                problems += revived(verdict.raised, file.path)
                named_keys.update((file.path, line, column) for line, column in verdict.named_keys)
            problems += self._policies.missing_files(skills, only_if_taken=False)
        raised = defaultdict(list)
        for problem in problems:
            raised[problem.path].append(Raised.of(problem))
        summaries = {skill.folder: skill.facts.as_summary for skill in skills}
        return [_Share(summaries, raised, named_keys)]

    def check_parts(self, skills: list[Skill]) -> Iterator[Problem]:
        """The scripts and settings that a SKILL.md counts on, where either side is in scope."""
        yield from scripts.check_scripts(self._scope, skills, self._examiner.reading)
        yield from codex.check_settings(self._scope, skills, self._targets, self._examiner.reading)

    def _check_places(self, entries: dict[str, Entry]) -> Iterator[Problem]:
        for folder, entry in entries.items():
            yield from place.check_depth(entry, self._snapshot.in_context(folder))
            if entry.mode == LINK:
                yield place.check_link(entry, self._snapshot)

    def _check_texts(self, skills: list[Skill]) -> Iterator[Problem]:
        for skill in skills:
            if skill.facts.raised:
                yield from revived(skill.facts.raised, skill.file.path)
            yield from place.check_name(skill, self._snapshot)
        pages = [Page.of(skill) for skill in skills if skill.facts.linked]
        yield from self._links.dead(pages)
        yield from self._named_files.missing(skills)
        if self._is_strict:
            yield from self._links.leaving(pages)
            for file, raised in self._examiner.strictly(skill.file for skill in skills).items():
                yield from revived(raised, file.path)


def _is_about_one_of(keys: set[KeyPlace], problem: Problem) -> bool:
    return problem.rule in (spec_key, key_typo) and (problem.path, problem.line, problem.column) in keys
