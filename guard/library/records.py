"""What the library answers with. Paths start at the repository's root or, outside git, at the current folder."""

from typing import Any, NamedTuple

Json = dict[str, Any]


class Hit(NamedTuple):
    skill_id: str
    description: str
    score: float
    state: str
    path: str
    revision_id: str
    ambiguous: bool  # whether a skill that differs has the same id
    parts: dict[str, float]  # of the score

    @property
    def handle(self) -> str:
        """What `fetch` takes for this hit."""
        if self.ambiguous:
            return as_path(self.path)
        return self.skill_id

    def to_json(self, explain: bool = False) -> Json:
        fields = self._asdict()
        del fields["parts"]
        if not self.ambiguous:
            del fields["ambiguous"]
        if explain:
            fields["explain"] = self.parts
        return fields


class Fetched(NamedTuple):
    skill_id: str
    state: str
    path: str
    revision_id: str
    content: str  # the whole SKILL.md


class Contents(NamedTuple):
    """What a skill consists of, for telling what changed."""

    name: str  # as the frontmatter gives it, or ""
    content: str  # a digest of SKILL.md
    description: str  # a digest
    files: str  # a digest of the other files
    tools: str  # `allowed-tools` as JSON, or ""


class Comparison(NamedTuple):
    """By path, each skill that may differ between the index and the disk."""

    has_index: bool
    indexed: dict[str, Contents]
    on_disk: dict[str, Contents]


def as_path(path: str) -> str:
    """So that a top-level folder is not taken for an id."""
    if "/" in path:
        return path
    return f"./{path}"
