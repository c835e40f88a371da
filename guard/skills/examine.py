"""Reading a SKILL.md into its facts. This is the slow part, which the cache saves."""

from guard.core.rule import apply
from guard.skills.facts import Facts
from guard.skills.reading.frontmatter import SkillFile
from guard.skills.reading.links import find_links
from guard.skills.rules.fields import FILE_RULES


def examine(data: bytes | None) -> Facts:
    file = SkillFile(data)
    raised = [(problem.rule.id, *problem[1:7]) for problem in apply(FILE_RULES, file)]
    links = list(find_links(file.source, file.body_start))
    return Facts(file.name, file.place("name"), file.description_digest, file.granted_tools, links, raised)
