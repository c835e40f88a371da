"""Rules about skills that share a parent folder, and so are offered side by side."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from guard.core.rule import ERROR, WARNING, Problem, Rule
from guard.core.text import quoted, some
from guard.skills import clients
from guard.skills.facts import Skill, Summary

DUPLICATE_NAME = Rule(
    "skill-duplicate-name",
    ERROR,
    """Two skills under one parent folder have the same name.

    Gemini CLI, opencode and Copilot CLI keep only one. Translations and copies for each client have other parents, and
    pass. A change answers for the clash only if it brings the name.
    """,
)

SAME_DESCRIPTION = Rule(
    "skill-same-description",
    WARNING,
    """Two skills under one parent folder have the same description.

    An agent picks a skill by its description, so the two compete. A change answers for that only if it brings the
    description.
    """,
)

RULES = (DUPLICATE_NAME, SAME_DESCRIPTION)

_FEW = 4  # stand for a crowd, so that a thousand copies do not cost a million comparisons


class Siblings:
    """The skills under one parent, by folder."""

    def __init__(self, summaries: Mapping[str, Summary]) -> None:
        self._by_name: dict[str, list[str]] = defaultdict(list)
        self._by_description: dict[str, list[str]] = defaultdict(list)
        for folder in sorted(summaries):
            summary = summaries[folder]
            self._by_name[summary.name].append(folder)
            self._by_description[summary.description].append(folder)

    def has_rival(self, folder: str, summary: Summary) -> bool:
        """Whether another skill has its name or its description."""
        namesakes = _others(self._by_name, summary.name, folder)
        return bool(namesakes or _others(self._by_description, summary.description, folder))

    def check(self, skill: Skill, earlier: Sequence[Summary]) -> Iterator[Problem]:
        """`earlier` is what the skill was before the change."""
        facts = skill.facts
        namesakes = _others(self._by_name, facts.name, skill.folder)
        if facts.name and namesakes and all(old.name != facts.name for old in earlier):
            message = f"{quoted(facts.name)} also names {some(namesakes, 3)}"
            hint = "Give each skill a name of its own."
            place = facts.name_line, facts.name_column
            yield Problem(DUPLICATE_NAME, message, hint, *place, path=skill.file.path, harm=clients.NAME_TWICE)
        alike = _others(self._by_description, facts.summary, skill.folder)
        twins = [folder for folder in alike if folder not in namesakes]
        if twins and all(old.description != facts.summary for old in earlier):
            message = f"this is also the description of {some(twins, 3)}, so an agent cannot choose between them"
            hint = "Say in each description what sets the skill apart, or keep only one."
            yield Problem(SAME_DESCRIPTION, message, hint, facts.description_line, 1, path=skill.file.path)


def _others(groups: Mapping[str, list[str]], key: str | None, own: str) -> list[str]:
    if not key or groups[key] == [own]:
        return []
    return [folder for folder in groups[key][:_FEW] if folder != own]
