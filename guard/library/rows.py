"""What the index holds of a skill, and the states that a skill passes through."""

from typing import NamedTuple

REGISTERED = "REGISTERED"
INDEXED = "INDEXED"
ACTIVE = "ACTIVE"
STALE = "STALE"
DEPRECATED = "DEPRECATED"
ARCHIVED = "ARCHIVED"
STATES = (REGISTERED, INDEXED, ACTIVE, STALE, DEPRECATED, ARCHIVED)


class Row(NamedTuple):
    path: str  # of the skill's folder
    source: str  # the repository or registered folder that it lies in
    stat: str  # of its SKILL.md; see `disk.signature` and `disk.link_signature`
    revision: str  # a digest of its SKILL.md
    files: str  # a digest of its other files
    name: str
    state: str = REGISTERED  # as far as the file tells; ACTIVE and STALE are worked out when asked
    problem: str = ""
    declared_name: str = ""
    description_digest: str = ""
    tools: str = ""
    description: str = ""

    @property
    def identity(self) -> str:
        """The same for identical copies."""
        return f"{self.revision} {self.files} {self.name}"

    @property
    def revision_id(self) -> str:
        """As users see it."""
        return self.revision[:16]

    @property
    def folder(self) -> str:
        """From its source."""
        return self.path.removeprefix(self.source).lstrip("/")


class Searchable(NamedTuple):
    """In UTF-8, as SQLite will have it."""

    name: bytes
    summary: bytes
    lead: bytes  # the start of the body, where a skill says what it is for
    text: bytes


class Seen(NamedTuple):
    """Enough of a row to tell that nothing changed."""

    stat: str
    files: str


class Difference(NamedTuple):
    old: Row | None
    new: Row | None
    text: Searchable | None = None  # of the new row, if it is to be searchable
