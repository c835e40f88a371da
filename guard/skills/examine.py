"""Reading a SKILL.md into its facts. This is the slow part, which the cache saves."""

from guard.core.rule import apply
from guard.skills.facts import Facts, Raised, Summary
from guard.skills.reading.body import Body
from guard.skills.reading.frontmatter import SkillFile
from guard.skills.reading.powers import declared
from guard.skills.rules import fields, keys, text


def examine(data: bytes | None) -> Facts:
    file = SkillFile(data)
    powers = declared(file)
    body = Body(data or b"", file, list(powers.commands))
    problems = [*file.problems, *apply(fields.RULES + keys.RULES, file), *apply(text.RULES, body)]
    name_line, name_column = file.place("name")
    description_line, _ = file.place("description")
    return Facts(
        name=file.name,
        name_line=name_line,
        name_column=name_column,
        summary=file.text("description"),
        description_line=description_line,
        listed=fields.listed_length(file),
        description=file.description_digest,
        tools=file.granted_tools,
        named=sorted({mention.path for mention in body.mentions.all}),
        powers=powers,
        links=body.links,
        runs=body.mentions.runs(),
        raised=[Raised.of(problem) for problem in problems],
    )


def summarise(data: bytes | None) -> Summary:
    file = SkillFile(data)
    return Summary(file.name or "", file.text("description"), fields.listed_length(file))
