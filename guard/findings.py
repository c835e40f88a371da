"""What rules yield, and what the engine makes of it."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from guard.source import BOM, Source

ERROR = "error"
WARNING = "warning"
OFF = "off"


class Edit(NamedTuple):
    """A replacement inside one line, so that it holds for any line ends. Column 0 is the byte-order mark."""

    line: int
    column: int
    old: str
    new: str


class Problem(NamedTuple):
    """A rule's part of a finding. A rule about one file leaves the path to the engine."""

    message: str
    hint: str
    line: int | None = None
    column: int | None = None
    edits: tuple[Edit, ...] = ()
    path: str = ""

    @classmethod
    def from_plain(cls, fields: Sequence[Any], path: str) -> "Problem":
        """Back from JSON, which has made lists of the tuples."""
        message, hint, line, column, edits, _ = fields
        return cls(message, hint, line, column, tuple(Edit(*edit) for edit in edits), path)


class Finding(NamedTuple):
    rule: str
    severity: str
    path: str
    line: int | None
    column: int | None
    message: str
    hint: str
    blocks: bool
    edits: tuple[Edit, ...]
    source_line: str | None


class Report(NamedTuple):
    findings: list[Finding]
    skills: int
    plans: int

    @property
    def exit_code(self) -> int:
        return int(any(finding.blocks for finding in self.findings))


def edited(source: Source, edits: Iterable[Edit]) -> str:
    """The source's whole text, byte-order mark included, after the edits. One that does not fit is left out."""
    text = BOM * source.has_bom + source.text
    pieces: list[str] = []
    done = 0
    for edit in sorted(set(edits)):
        start = source.offset(edit.line, edit.column) + source.has_bom
        if start >= done and text.startswith(edit.old, start):
            pieces += text[done:start], edit.new
            done = start + len(edit.old)
    return "".join(pieces) + text[done:]
