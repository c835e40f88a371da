"""Everything that follows from the bytes of a SKILL.md alone, as plain data that the cache can keep."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from guard.core.edits import Edit
from guard.core.rule import Problem, Rule
from guard.repo.listing import Entry
from guard.skills.clients import Harm
from guard.skills.reading.links import Link, as_links
from guard.skills.reading.powers import Declared

_NO_POWERS = Declared()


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

    def problem(self, rule: Rule, path: str) -> Problem:
        return Problem(rule, self.message, self.hint, self.line, self.column, tuple(self.edits), path, harm=self.harm)


def as_raised(plain: Sequence[Sequence[Any]]) -> list[Raised]:
    """Back from JSON, which has made lists of the records."""
    return [Raised._make([*start, [Edit(*edit) for edit in edits], harm]) for *start, edits, harm in plain]


class Summary(NamedTuple):
    """What a client lists for a skill, and so all that other skills are compared with."""

    name: str
    description: str  # on one line
    listed: int  # the characters that it takes up in Claude Code's list of skills


class Facts(NamedTuple):
    name: str | None  # "" if the frontmatter has none, None if it could not be read
    name_line: int
    name_column: int
    summary: str  # the description, on one line
    description_line: int
    listed: int
    description: str  # a digest
    tools: str  # `allowed-tools` as JSON, or ""
    named: Sequence[str]  # the paths that the body names, whether or not they are the skill's
    linked: Sequence[str]  # whatever looks like the target of a link
    powers: Declared
    runs: Sequence[Link]  # the scripts that the body runs directly
    raised: Sequence[Raised]

    @classmethod
    def from_plain(cls, fields: Sequence[Any]) -> "Facts":
        """Back from JSON, which has made lists of the records."""
        *plain, powers, runs, raised = fields
        if not (any(powers) or runs or raised):  # as with most skills
            return cls._make([*plain, _NO_POWERS, (), ()])
        return cls._make([*plain, Declared.from_plain(powers), as_links(runs), as_raised(raised)])

    @property
    def as_summary(self) -> Summary:
        return Summary(self.name or "", self.summary, self.listed)


class Skill(NamedTuple):
    folder: str
    file: Entry  # its SKILL.md, or the file that this links to
    facts: Facts
