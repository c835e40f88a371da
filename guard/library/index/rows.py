"""What the index holds of a skill, and how that changes."""

from collections.abc import Collection
from typing import NamedTuple

from guard.library.index.terms import Searchable
from guard.library.states import ACTIVE, INDEXED
from guard.library.usage import Revision
from guard.repo.snapshots.snapshot import Snapshot


class Identity(NamedTuple):
    """The same for identical copies."""

    name: str
    revision: str
    files: str


class Row(NamedTuple):
    path: str  # of the skill's folder
    source: str  # the repository or registered folder that it lies in
    stat: str  # of its SKILL.md; see `disk.signature` and `disk.link_signature`
    revision: str
    files: str
    name: str
    state: str  # as far as the file tells; ACTIVE and STALE are worked out when asked
    problem: str
    declared_name: str
    description_digest: str
    tools: str
    description: str

    @property
    def identity(self) -> Identity:
        return Identity(self.name, self.revision, self.files)

    @property
    def revision_id(self) -> str:
        """As users see it."""
        return self.revision[:16]

    @property
    def folder(self) -> str:
        """From its source."""
        return self.path.removeprefix(self.source).lstrip("/")

    def state_given(self, active: set[Revision]) -> str:
        """Of a skill that is on disk as it was indexed."""
        if self.state == INDEXED and Revision(self.name, self.revision) in active:
            return ACTIVE
        return self.state


class Seen(NamedTuple):
    """Enough of a row to tell that nothing changed."""

    stat: str
    files: str


class Difference(NamedTuple):
    old: Row | None
    new: Row | None
    text: Searchable | None = None


class Part(NamedTuple):
    """Some skills of one source, to be indexed again."""

    source: str
    folders: Collection[str]
    files: Snapshot | None = None  # git's index or the working tree, where the caller has read it already
    and_known: bool = False  # also the folders that held a skill; for the repository only
