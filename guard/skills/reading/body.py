"""What follows the frontmatter of a SKILL.md. Each scan of it is made once, and only if a rule asks."""

from functools import cached_property

from guard.skills.reading.fences import Fences
from guard.skills.reading.frontmatter import SkillFile
from guard.skills.reading.mentions import Mentions
from guard.skills.reading.powers import Declared, declared


class Body:
    def __init__(self, data: bytes | None) -> None:
        self.data = data or b""  # of the whole file
        self.file = SkillFile(data)
        self.source = self.file.source
        self.start = self.file.body_start
        self.fences = Fences(self.source.text, self.start)

    @cached_property
    def powers(self) -> Declared:
        return declared(self.file)

    @cached_property
    def mentions(self) -> Mentions:
        return Mentions(self.source, self.start, self.fences, self.file.name or "")
