"""Reading a SKILL.md into its facts. This is the slow part, which the cache saves."""

from guard.skills.facts import Facts
from guard.skills.field_rules import FILE_RULES
from guard.skills.frontmatter import SkillFile
from guard.skills.links import find_links


def examine(data: bytes | None) -> Facts:
    file = SkillFile(data)
    raised = [(rule.id, *problem) for rule in FILE_RULES for problem in rule.check(file)]
    links = list(find_links(file.source, file.body_start))
    return Facts(file.name, file.place("name"), file.description_digest, file.granted_tools, links, raised)
