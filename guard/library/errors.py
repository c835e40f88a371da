"""The refusals that a front end may want to tell apart."""

from guard.core.errors import RefusedError
from guard.core.text import quoted


class UnknownSkillError(RefusedError):
    """No skill has that id or path."""


class StaleError(RefusedError):
    """A skill changed on disk after it was indexed."""

    def __init__(self, name: str, remedy: str = "run `guard skills index`") -> None:
        super().__init__(f"{quoted(name)} is STALE: it changed on disk since it was indexed; {remedy}")
        self.name = name
