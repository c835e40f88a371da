"""What the engine makes of problems, and hands to a report."""

from collections.abc import Iterable
from typing import NamedTuple

from guard.core.edits import Edit
from guard.core.rule import Rule


class Finding(NamedTuple):
    """A problem after the config has had its say."""

    rule: Rule
    severity: str
    path: str
    line: int | None
    column: int | None
    message: str
    hint: str
    blocks: bool
    edits: tuple[Edit, ...]
    source_line: str | None

    @property
    def identity(self) -> tuple[str, int, int, str, str]:
        """The same for one fault that is found twice. It also gives the order of a report."""
        return self.path, self.line or 0, self.column or 0, self.rule.id, self.message


class Report(NamedTuple):
    findings: list[Finding]
    checked: dict[str, int]  # how many things of each kind, such as "skills"
    others: int = 0  # files that are of none of those kinds

    @property
    def is_empty(self) -> bool:
        """Whether there was nothing to check."""
        return not self.findings and not self.others and not any(self.checked.values())

    @property
    def exit_code(self) -> int:
        return int(any(finding.blocks for finding in self.findings))


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    """Each fault once, by place."""
    unique = {finding.identity: finding for finding in findings}
    return [unique[identity] for identity in sorted(unique)]


def merged(reports: Iterable[Report]) -> Report:
    findings: list[Finding] = []
    checked: dict[str, int] = {}
    others = 0
    for report in reports:
        others += report.others
        findings += report.findings
        for kind, number in report.checked.items():
            checked[kind] = checked.get(kind, 0) + number
    return Report(in_order(findings), checked, others)
