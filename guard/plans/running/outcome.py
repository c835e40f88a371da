"""What a run or a verification comes to."""

from dataclasses import dataclass, field
from typing import Any

from guard.plans.results import RunReport
from guard.plans.running.record import Entry, Record


@dataclass
class Outcome:
    report: RunReport
    records: dict[str, Record] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)  # what a person should know, although it rejects nothing
    ledger: str | None = None
    earlier_tokens: int = 0  # the part of the report's total that runs before this one spent
    is_interrupted: bool = False

    @property
    def entries(self) -> list[Entry]:
        return [Entry(result, self.records[result.id]) for result in self.report.results]

    def to_dict(self) -> dict[str, Any]:
        rows = [entry.to_row() for entry in self.entries]
        return self.report.totals() | {"notes": self.notes, "results": rows}
