"""`_ledger.json`: the state of every task of a run, and what the run has cost.

Each change is first appended to a journal beside it, which is removed once the ledger has been rewritten. So a long
ledger need not be rewritten for every change, and nothing is lost while a reader on Windows holds it open.
"""

import asyncio
import json
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from guard.core.files import write_atomically
from guard.plans.results import RunReport
from guard.plans.running.folder import RunFolder, private
from guard.plans.running.record import RUNNING, Entry, Row, field_of

INTERRUPTED = "interrupted"
FINISHED = "finished"

_SHORT = 256 << 10  # bytes; up to here a ledger is rewritten at every change
_RATE = 4 << 20  # bytes a second, for what is beyond that
_SOON = 0.05  # seconds


def journal_of(ledger: str) -> str:
    return ledger + "l"


class Stored(NamedTuple):
    """A ledger as it was read."""

    head: Row
    rows: dict[str, Row]

    @classmethod
    def of(cls, document: object, file: str) -> "Stored":
        """With the journal of the ledger in `file`. Raises ValueError for a damaged one."""
        if not isinstance(document, dict) or not isinstance(document.get("results"), list):
            raise ValueError("it has no list of results")
        head = {key: value for key, value in document.items() if key != "results"}
        if field_of(head, "version", 1) != 1:
            raise ValueError("a later release of guard wrote it")
        rows = {Entry.from_row(row).result.id: row for row in (*document["results"], *_journal_rows(file))}
        stored = cls(head, rows)
        stored.report()  # so that a damaged count is found now
        return stored

    def report(self) -> RunReport:
        """The cost of the tasks that have ended, on top of the runs before it."""
        report = RunReport(field_of(self.head, "reserveTokens", 0), breached=field_of(self.head, "breached", False))
        earlier: Row = field_of(self.head, "earlierRuns", {})
        report.measured = field_of(earlier, "measuredTotalTokens", 0)
        report.estimated = field_of(earlier, "estimatedChargedTokens", 0)
        for result, record in map(Entry.from_row, self.rows.values()):
            if not record.is_kept:
                report.add(result)
        return report


def _journal_rows(ledger: str) -> Iterator[Any]:
    with suppress(FileNotFoundError), open(journal_of(ledger), "rb") as journal:
        for number, line in enumerate(journal, 1):
            if not line.endswith(b"\n"):  # a kill can cut the last one short
                return
            try:
                yield json.loads(line)
            except ValueError:
                raise ValueError(f"line {number} of {os.path.basename(journal_of(ledger))} is not JSON") from None


class Ledger:
    """The totals are those of `report` at the time of writing."""

    def __init__(self, folder: RunFolder, head: Row, rows: dict[str, Row], report: RunReport) -> None:
        self._folder = folder
        self._journal = journal_of(folder.file(folder.ledger))
        self._head = head
        self._report = report
        self._rows = {task: json.dumps(row) for task, row in rows.items()}  # so that each is encoded only once
        self._not_before = 0.0
        self._timer: asyncio.TimerHandle | None = None

    def update(self, row: Row, at_once: bool = False) -> None:
        """Without `at_once` the ledger follows in a moment, since many tasks can end in one step."""
        line = json.dumps(row)
        self._rows[row["id"]] = line
        os.makedirs(os.path.dirname(self._journal), 0o700, exist_ok=True)
        with open(self._journal, "ab", opener=private) as journal:
            journal.write(line.encode() + b"\n")
        if at_once and time.monotonic() >= self._not_before:
            self._catch_up()
        else:
            self._catch_up_later()

    def save(self, state: str) -> None:
        """For the start and the end of a run, which cannot wait for a reader to let go."""
        data = self._encode(state)
        try:
            self._replace(data)
        except PermissionError:  # Windows lets nobody replace a file that is open, but it can be written to
            with open(self._folder.file(self._folder.ledger), "wb") as file:
                file.write(data)
        self._drop_journal()

    def _replace(self, data: bytes) -> None:
        write_atomically(self._folder.make_room(self._folder.ledger), data, 0o600)

    def _catch_up(self) -> None:
        try:
            self._replace(self._encode(RUNNING))
            self._drop_journal()
        except OSError:
            self._catch_up_later()

    def _catch_up_later(self) -> None:
        if not self._timer:
            delay = max(_SOON, self._not_before - time.monotonic())
            self._timer = asyncio.get_running_loop().call_later(delay, self._catch_up)

    def _encode(self, state: str) -> bytes:
        """Also sets the time before which the ledger is not written again."""
        if self._timer:
            self._timer.cancel()
            self._timer = None
        fields = {**self._head, "state": state, **self._report.totals()}
        head = "".join(f"  {json.dumps(key)}: {json.dumps(value)},\n" for key, value in fields.items())
        rows = ",\n    ".join(self._rows.values())
        data = f'{{\n{head}  "results": [\n    {rows}\n  ]\n}}\n'.encode()
        self._not_before = time.monotonic() + (len(data) - _SHORT) / _RATE
        return data

    def _drop_journal(self) -> None:
        with suppress(FileNotFoundError):
            os.unlink(self._journal)
