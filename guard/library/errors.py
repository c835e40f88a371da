"""The refusals that a front end may want to tell apart."""

from guard.core.errors import RefusedError


class UnknownSkillError(RefusedError):
    """No skill has that id or path."""
