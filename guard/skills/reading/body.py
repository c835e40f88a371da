"""What follows the frontmatter of a SKILL.md, scanned once for all the rules that look at it."""

from guard.skills.reading.fences import Fences
from guard.skills.reading.frontmatter import SkillFile
from guard.skills.reading.links import find_links
from guard.skills.reading.mentions import Mentions
from guard.skills.reading.powers import Command


class Body:
    def __init__(self, data: bytes, file: SkillFile, commands: list[Command]) -> None:
        self.data = data  # of the whole file
        self.source = file.source
        self.start = file.body_start
        self.commands = commands
        self.takes_arguments = bool(file.get("argument-hint") or file.get("arguments"))
        self.links = list(find_links(self.source, self.start))
        self.mentions = Mentions(self.source, self.start, file.name or "")
        self.fences: Fences = self.mentions.fences
