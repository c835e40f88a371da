"""What rules yield, and what the engine makes of it."""

from typing import NamedTuple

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


class Finding(NamedTuple):
    rule: str
    severity: str
    path: str
    line: int | None
    column: int | None
    message: str
    hint: str
    edits: tuple[Edit, ...] = ()
    source_line: str | None = None


class Report(NamedTuple):
    findings: list[Finding]
    skills: int
    plans: int
    failed: bool
