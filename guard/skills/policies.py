"""Holding skills to the policies in a team's config."""

import hashlib
import json
from collections.abc import Iterator
from typing import TYPE_CHECKING

from guard.config.model import NAME, Policy
from guard.config.patterns import ByPath
from guard.core.paths import join
from guard.core.rule import Problem
from guard.core.text import quoted
from guard.repo.listing import Entry
from guard.repo.scope import Scope
from guard.skills.facts import Skill
from guard.skills.find import SKILL_FILE
from guard.skills.memo import Reading
from guard.skills.rules.policy import POLICY
from guard.skills.targets import Targets
from guard.skills.verdict import Verdict

if TYPE_CHECKING:
    from guard.skills.schemas import Schema


class Policies:
    """A schema that is missing or wrong raises UsageError, if it is in scope or a skill in scope needs it."""

    def __init__(self, policies: ByPath[Policy], scope: Scope, targets: Targets, reading: Reading) -> None:
        self._policies = policies
        self._snapshot = scope.snapshot
        self._targets = targets
        self._reading = reading
        self._schemas: dict[str, Schema] = {}
        for policy in policies:
            if policy.schema and (scope.touches(policy.schema) or scope.touches(NAME)):
                self._schema(policy.schema, policy.place)

    def _schema(self, path: str, place: str) -> "Schema":
        from guard.skills.schemas import Schema  # jsonschema takes longer to import than a whole hook may

        if path not in self._schemas:
            self._schemas[path] = Schema(self._snapshot, path, place)
        return self._schemas[path]

    def _covering(self, skill: Skill) -> dict[int, Policy]:
        return self._policies.covering(join(skill.folder, SKILL_FILE))

    def missing_files(self, skills: list[Skill], only_if_taken: bool) -> Iterator[Problem]:
        for skill in skills:
            for name in (name for policy in self._covering(skill).values() for name in policy.files):
                path = join(skill.folder, name)
                is_there = self._targets.exists(path) and self._snapshot.resolve(path) is not None
                if not is_there and (not only_if_taken or self._targets.was_taken(path)):
                    message = f"the skill has no {quoted(name)}, which a policy asks for"
                    yield Problem(POLICY, message, f"Add {quoted(path)}.", path=skill.file.path)

    def verdicts(self, skills: list[Skill]) -> dict[Entry, Verdict]:
        """On each SKILL.md of which a policy asks something."""
        asked: dict[Entry, dict[int, Policy]] = {}
        for skill in skills:
            for number, policy in self._covering(skill).items():
                if _needs_the_text(policy):
                    asked.setdefault(skill.file, {})[number] = policy
        digests = {number: self._digest(self._policies[number]) for number in sorted(set().union(*asked.values()))}

        def read(file: Entry, data: bytes | None) -> Verdict:
            from guard.skills.breaches import verdict  # a repeated check does without the reader

            return verdict(data, list(asked[file].values()), self._schemas)

        keys = {file: file.oid and " ".join([file.oid, *(digests[each] for each in asked[file])]) for file in asked}
        return self._reading.answers("policy", keys, read, Verdict.from_plain)

    def _digest(self, policy: Policy) -> str:
        """Of all that it asks of a text. This loads its schema."""
        texts = {}
        if policy.schema:
            texts = self._schema(policy.schema, policy.place).texts
        demands = policy._replace(paths=None, files=(), place="")
        return hashlib.sha256(json.dumps([demands, texts], sort_keys=True).encode()).hexdigest()[:16]


def _needs_the_text(policy: Policy) -> bool:
    return bool(policy.schema or policy.headings or policy.max_lines is not None or policy.tools is not None)
