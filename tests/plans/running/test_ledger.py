"""The ledger is true at every moment, at a cost in line with the plan."""

import asyncio
import json
import os

import pytest
from support import job

from guard.plans.reading.builder import plan_from_data
from guard.plans.results import RunReport
from guard.plans.running.folder import RunFolder
from guard.plans.running.ledger import Ledger, Stored


@pytest.fixture
def run_folder(tmp_path):
    return RunFolder(plan_from_data([job()]), str(tmp_path), None)


def stored(folder):
    return Stored.of(json.loads(folder.read(folder.ledger)), folder.file(folder.ledger))


def test_a_long_ledger_is_not_rewritten_for_each_task_and_loses_none(run_folder, monkeypatch):
    monkeypatch.setattr("guard.plans.running.ledger.time.monotonic", lambda: 0)
    written = []
    replace = os.replace
    monkeypatch.setattr(os, "replace", lambda new, old: (written.append(os.path.getsize(new)), replace(new, old)))

    async def fill():
        ledger = Ledger(run_folder, {}, {}, RunReport())
        for number in range(500):
            ledger.update({"id": f"t{number}", "status": "accepted", "result": "x" * 20_000}, at_once=True)

    asyncio.run(fill())
    assert len(stored(run_folder).rows) == 500
    assert sum(written) < 500 * 20_000


def test_a_reader_that_holds_the_ledger_as_on_windows_stops_nothing(run_folder, monkeypatch):
    def refuse(new, old):
        raise PermissionError(13, "Access is denied")

    async def update():
        ledger = Ledger(run_folder, {}, {}, RunReport())
        ledger.save("running")
        with monkeypatch.context() as held:
            held.setattr(os, "replace", refuse)
            ledger.update({"id": "glaze", "status": "running"}, at_once=True)
            assert stored(run_folder).rows["glaze"]["status"] == "running"
            ledger.save("finished")
        assert stored(run_folder).head["state"] == "finished"

    asyncio.run(update())


def test_only_the_user_can_read_the_ledger_and_a_worker_cannot_lose_it(runs, repo):
    runs.plan(runs.task("first", "false"), runs.task("tidy", "rm -r .frugal-fable"), runs.task("last"))
    assert runs.run()["statuses"] == runs.ledger()["statuses"] == ["failed", "rejected", "accepted"]
    assert (repo.root / runs.ledger_path).stat().st_mode & 0o777 == 0o600
    assert (repo.root / runs.folder).stat().st_mode & 0o777 == 0o700
    assert "frugal-fable" not in repo.git("status", "--short")
