"""Holding skills to the policies in a team's config."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from guard.config.model import NAME, Policy
from guard.core.paths import join
from guard.core.rule import Problem, located
from guard.core.text import one_line, quoted, some
from guard.repo.scope import Scope
from guard.skills.facts import Skill
from guard.skills.find import MAX_SIZE, SKILL_FILE
from guard.skills.reading.frontmatter import SkillFile
from guard.skills.reading.markdown import headings
from guard.skills.reading.powers import grants, spelled
from guard.skills.rules.keys import key_typo, spec_key
from guard.skills.rules.policy import POLICY
from guard.skills.targets import Targets

if TYPE_CHECKING:
    from guard.skills.schemas import Schema


class Policies:
    """A schema that is missing or wrong raises UsageError, if it is in scope or a skill in scope needs it."""

    def __init__(self, policies: Sequence[Policy], scope: Scope, targets: Targets) -> None:
        self._policies = policies
        self._snapshot = scope.snapshot
        self._targets = targets
        self._schemas: dict[str, Schema] = {}
        # The path, line and column of each key that a schema names, in the files that have been checked.
        self.named_keys: set[tuple[str, int, int]] = set()
        for policy in policies:
            if policy.schema and (scope.touches(policy.schema) or scope.touches(NAME)):
                self._schema(policy.schema, policy.place)

    def _schema(self, path: str, place: str) -> "Schema":
        from guard.skills.schemas import Schema  # jsonschema takes longer to import than a whole hook may

        if path not in self._schemas:
            self._schemas[path] = Schema(self._snapshot, path, place)
        return self._schemas[path]

    def _covering(self, skill: Skill) -> list[Policy]:
        return [policy for policy in self._policies if policy.covers(join(skill.folder, SKILL_FILE))]

    def missing_files(self, skills: list[Skill], only_if_taken: bool) -> Iterator[Problem]:
        for skill in skills:
            for name in (name for policy in self._covering(skill) for name in policy.files):
                path = join(skill.folder, name)
                is_there = self._targets.exists(path) and self._snapshot.resolve(path) is not None
                if not is_there and (not only_if_taken or self._targets.was_taken(path)):
                    message = f"the skill has no {quoted(name)}, which a policy asks for"
                    yield Problem(POLICY, message, f"Add {quoted(path)}.", path=skill.file.path)

    def accepts(self, problem: Problem) -> bool:
        """Whether it complains of a key that a schema names."""
        is_about_a_key = problem.rule in (spec_key, key_typo)
        return is_about_a_key and (problem.path, problem.line, problem.column) in self.named_keys

    def breaches(self, skills: list[Skill]) -> Iterator[Problem]:
        """Of what the policies ask of the SKILL.md itself."""
        by_file: dict[str, list[Policy]] = {}
        for skill in skills:
            by_file.setdefault(skill.file.path, []).extend(filter(_needs_the_text, self._covering(skill)))
        files = {skill.file for skill in skills if by_file[skill.file.path]}
        for entry, data in self._snapshot.read(files, MAX_SIZE):
            file = SkillFile(data)
            for policy in by_file[entry.path]:
                yield from located(self._check(file, entry.path, policy), entry.path)

    def _check(self, file: SkillFile, path: str, policy: Policy) -> Iterator[Problem]:
        if file.root is None:
            hint = "Mend the other faults of this file."
            yield Problem(POLICY, "a policy applies, and cannot be checked while the frontmatter is unreadable", hint)
            return
        if policy.schema:
            schema = self._schema(policy.schema, policy.place)
            self.named_keys.update((path, *file.key_place(key)) for key in file.key_names if schema.names(key))
            yield from schema.breaches(file.root, file.head)
        if policy.tools is not None:
            yield from _check_tools(file, policy.tools)
        if policy.max_lines is not None:
            yield from _check_length(file.source.text, policy.max_lines)
        if policy.headings:
            yield from _check_headings(file.body, policy.headings)


def _needs_the_text(policy: Policy) -> bool:
    return bool(policy.schema or policy.headings or policy.max_lines is not None or policy.tools is not None)


def _check_tools(file: SkillFile, tools: Sequence[str]) -> Iterator[Problem]:
    allowed = set(map(spelled, tools))
    hint = "Grant no tools."
    if tools:
        hint = f"Grant only {some([quoted(tool) for tool in tools], 10)}."
    node = file.get("allowed-tools")
    if node is None:
        return
    for item in node.items or [node]:
        for grant in grants(item):
            if grant not in allowed:
                message = f"a policy does not allow the grant {quoted(grant)}"
                yield Problem(POLICY, message, hint, *file.head.place(item.start))


def _check_length(text: str, most: int) -> Iterator[Problem]:
    lines = text.removesuffix("\n").count("\n") + 1
    if lines > most:
        message = f"the file has {lines:,} lines, and a policy allows {most:,}"
        yield Problem(POLICY, message, "Move detail into files that the skill links to.", most + 1, 1)


def _check_headings(body: str, wanted: Sequence[str]) -> Iterator[Problem]:
    found = set(map(_comparable, headings(body)))
    for heading in wanted:
        if _comparable(heading) not in found:
            message = f"the skill has no heading {quoted(heading)}, which a policy asks for"
            yield Problem(POLICY, message, f"Add a section under {quoted('## ' + heading.lstrip('# '))}.")


def _comparable(heading: str) -> str:
    return one_line(heading.replace("`", "")).lstrip("# ").rstrip(":").casefold()
