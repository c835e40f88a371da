"""What follows the frontmatter of a SKILL.md. Each scan of it is made once, and only if a rule asks."""

from bisect import bisect_right
from functools import cached_property

from guard.skills.reading.fences import Fence, fences
from guard.skills.reading.frontmatter import SkillFile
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

    def fence_around(self, offset: int) -> Fence | None:
        index = bisect_right(self._fences, offset, key=lambda fence: fence.start)
        if index and offset < self._fences[index - 1].end:
            return self._fences[index - 1]
        return None

    @cached_property
    def _fences(self) -> list[Fence]:
        return list(fences(self.source.text, self.start))
