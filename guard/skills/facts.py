"""Everything that follows from the bytes of a SKILL.md alone, worked out once for each blob."""

from typing import Any, NamedTuple


class Facts(NamedTuple):
    """Plain data, as the cache keeps it."""

    name: str | None  # "" if the frontmatter has none, None if it could not be read
    name_place: tuple[int, int]
    description: str  # a digest
    tools: str  # `allowed-tools` as JSON, or ""
    links: list[tuple[str, int, int]]
    raised: list[Any]  # each a rule id, then the fields of a problem
