"""Reading a SKILL.md into its facts. This is the slow part, which the cache saves."""

from guard.core.rule import apply
from guard.skills.facts import Facts, Raised, Summary
from guard.skills.reading.frontmatter import SkillFile
from guard.skills.reading.links import find_links
from guard.skills.reading.powers import declared
from guard.skills.rules import fields, keys


def examine(data: bytes | None) -> Facts:
    file = SkillFile(data)
    problems = [*file.problems, *apply(fields.RULES + keys.RULES, file)]
    name_line, name_column = file.place("name")
    return Facts(
        name=file.name,
        name_line=name_line,
        name_column=name_column,
        summary=file.text("description"),
        listed=fields.listed_length(file),
        description=file.description_digest,
        tools=file.granted_tools,
        powers=declared(file),
        links=list(find_links(file.source, file.body_start)),
        raised=[Raised.of(problem) for problem in problems],
    )


def summarise(data: bytes | None) -> Summary:
    file = SkillFile(data)
    return Summary(file.name or "", file.text("description"), fields.listed_length(file))
