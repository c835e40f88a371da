"""What follows the frontmatter of a SKILL.md. Each scan of it is made once, and only if a rule asks."""

from bisect import bisect_right
from functools import cached_property

from guard.skills.reading.frontmatter import SkillFile
from guard.skills.reading.markdown import CodeBlock, code_blocks
from guard.skills.reading.powers import Declared, declared


class Body:
    """Offsets count from the start of the file."""

    def __init__(self, data: bytes | None) -> None:
        self.data = data or b""  # of the whole file
        self.file = SkillFile(data)
        self.source = self.file.source
        self.start = self.file.body_start

    @cached_property
    def powers(self) -> Declared:
        return declared(self.file)

    def code_around(self, offset: int) -> CodeBlock | None:
        index = bisect_right(self._code, offset, key=lambda block: block.start)
        if index and offset < self._code[index - 1].end:
            return self._code[index - 1]
        return None

    @cached_property
    def _code(self) -> list[CodeBlock]:
        return list(code_blocks("\n" * self.start + self.file.body))
