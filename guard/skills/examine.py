"""Reading a SKILL.md into its facts. This is the slow part, which the cache saves."""

from collections.abc import Iterator

from guard.core.rule import Problem
from guard.core.text import one_line
from guard.skills.facts import Facts, Raised, Summary
from guard.skills.reading.body import Body
from guard.skills.reading.frontmatter import SkillFile
from guard.skills.reading.links import likely_targets
from guard.skills.reading.mentions import Mentions
from guard.skills.reading.runs import runs
from guard.skills.rules import fields, keys, text


def examine(data: bytes | None) -> Facts:
    body = Body(data)
    file = body.file
    problems = [*file.problems, *_problems(body, strict_only=False)]
    name_line, name_column = file.place("name")
    description_line, _ = file.place("description")
    summary = _summary(file)
    named = Mentions(body)
    return Facts(
        name=file.name,
        name_line=name_line,
        name_column=name_column,
        summary=summary.description,
        description_line=description_line,
        listed=summary.listed,
        description=file.description_digest,
        tools=file.granted_tools,
        named=named.paths,
        linked=likely_targets(body.source.text, body.start),
        powers=body.powers,
        runs=runs(body, named),
        raised=[Raised.of(problem) for problem in problems],
    )


def examine_strictly(data: bytes | None) -> list[Raised]:
    """What `--strict` adds. Half of all skills have such problems, which other runs need not find or load."""
    return [Raised.of(problem) for problem in _problems(Body(data), strict_only=True)]


def _problems(body: Body, strict_only: bool) -> Iterator[Problem]:
    for rule in fields.RULES + keys.RULES:
        if rule.strict_only == strict_only:
            yield from rule.find(body.file)
    for text_rule in text.RULES:
        if text_rule.strict_only == strict_only:
            yield from text_rule.find(body)


def summarise(data: bytes | None) -> Summary:
    return _summary(SkillFile(data))


def _summary(file: SkillFile) -> Summary:
    return Summary(file.name or "", one_line(file.text("description")), fields.listed_length(file))
