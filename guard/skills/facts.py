"""Everything that follows from the bytes of a SKILL.md alone, as plain data that the cache can keep."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from guard.core.edits import Edit
from guard.core.rule import Problem, Rule
from guard.skills.clients import Harm
from guard.skills.reading.links import Link
from guard.skills.reading.powers import Declared


class Raised(NamedTuple):
    """A problem that names its rule by id."""

    rule_id: str
    message: str
    hint: str
    line: int | None
    column: int | None
    edits: Sequence[Edit]
    harm: Harm | None

    @classmethod
    def of(cls, problem: Problem) -> "Raised":
        return cls(
            problem.rule.id, problem.message, problem.hint, problem.line, problem.column, problem.edits, problem.harm
        )

    @classmethod
    def from_plain(cls, fields: Sequence[Any]) -> "Raised":
        *start, edits, harm = fields
        return cls._make([*start, [Edit(*edit) for edit in edits], harm])

    def problem(self, rule: Rule, path: str) -> Problem:
        return Problem(rule, self.message, self.hint, self.line, self.column, tuple(self.edits), path, harm=self.harm)


class Summary(NamedTuple):
    """What a client lists for a skill, and so all that other skills are compared with."""

    name: str
    description: str
    listed: int  # the characters that it takes up in Claude Code's list of skills


class Facts(NamedTuple):
    name: str | None  # "" if the frontmatter has none, None if it could not be read
    name_line: int
    name_column: int
    summary: str  # the description's text
    listed: int
    description: str  # a digest
    tools: str  # `allowed-tools` as JSON, or ""
    powers: Declared
    links: Sequence[Link]
    raised: Sequence[Raised]

    @classmethod
    def from_plain(cls, fields: Sequence[Any]) -> "Facts":
        """Back from JSON, which has made lists of the records."""
        *scalars, powers, links, raised = fields
        records = [Declared.from_plain(powers), list(map(Link._make, links)), list(map(Raised.from_plain, raised))]
        return cls._make(scalars + records)

    @property
    def as_summary(self) -> Summary:
        return Summary(self.name or "", self.summary, self.listed)
