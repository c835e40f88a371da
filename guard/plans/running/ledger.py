"""`_ledger.json`: the state of every task of a run, true at any moment."""

import json
import os
import sys
from collections.abc import Sequence

from guard.core.errors import RefusedError
from guard.core.files import unused_name, write_atomically
from guard.plans.results import Result, RunReport

NAME = "_ledger.json"


class Ledger:
    def __init__(self, folder: str, plan: str, ids: Sequence[str], reserve: int) -> None:
        self.path, self._plan = os.path.join(folder, NAME), plan
        self.report = RunReport(reserve)
        # Rows are kept as text, so that a change in a long plan does not encode all of them again.
        self._rows = {task: json.dumps({"id": task, "status": "pending"}) for task in ids}
        _claim(folder)
        if os.path.lexists(self.path):  # what an earlier run spent stays on record
            os.rename(self.path, unused_name(lambda number: os.path.join(folder, f"_ledger.{number}.json")))
        self.write()
        self.started = os.stat(self.path).st_mtime_ns

    def running(self, task: str, bound: int) -> None:
        self._rows[task] = json.dumps({"id": task, "status": "running", "reservedTokens": bound})
        self.write()

    def ended(self, result: Result) -> None:
        self.report.add(result)
        self._rows[result.id] = json.dumps(result.to_dict())

    def write(self, state: str = "running") -> None:
        head = json.dumps({"version": 1, "plan": self._plan, "state": state, **self.report.totals()}, indent=2)
        rows = ",\n    ".join(self._rows.values())
        os.makedirs(os.path.dirname(self.path), 0o700, exist_ok=True)  # a worker may have cleaned up
        write_atomically(self.path, f'{head[:-2]},\n  "results": [\n    {rows}\n  ]\n}}\n'.encode(), 0o600)


def _claim(folder: str) -> None:
    """The lock goes with the process, so a killed run leaves none behind."""
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(os.open(folder, os.O_RDONLY), fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise RefusedError(f"another run is using {folder}") from None
