"""What a team's policies make of a SKILL.md, as plain data that the cache can keep."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from guard.skills.facts import Raised, as_raised


class Verdict(NamedTuple):
    raised: Sequence[Raised]
    named_keys: Sequence[Sequence[int]]  # the line and column of each key that a schema names

    @classmethod
    def from_plain(cls, fields: Sequence[Any]) -> "Verdict":
        """Back from JSON, which has made lists of the records."""
        raised, named_keys = fields
        return cls(as_raised(raised), named_keys)
