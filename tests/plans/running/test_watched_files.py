"""Other tasks' evidence is watched as closely in a long plan as in a short one, at a cost in line with the plan."""

import shutil
import sys

import pytest
from support import job

from guard.config.model import Config
from guard.plans.reading.builder import plan_from_data
from guard.plans.running import watched_files
from guard.plans.running.rights import Rights

TASKS = [job(f"t{number}") for number in range(300)]
FIRST = TASKS[0]["scratch"]
SPOILERS = {
    "overwritten": lambda file: file.write_text("something else"),
    "deleted": lambda file: file.unlink(),
    "moved away": lambda file: file.rename(file.with_name("aside")),
    "deleted with its folder": lambda file: shutil.rmtree(file.parent),
    "moved with all of scratch": lambda file: file.parents[1].rename(file.parents[2] / "aside"),
}


@pytest.fixture
def files(folder):
    folder.put({task["scratch"]: "evidence" for task in TASKS})
    return watched_files.WatchedFiles(str(folder.root), Rights(plan_from_data(TASKS), Config()), is_shared=True)


@pytest.mark.parametrize("spoil", SPOILERS.values(), ids=SPOILERS)
def test_evidence_is_seen_to_be(files, folder, spoil):
    assert files.look() == []
    spoil(folder.root / FIRST)
    assert FIRST in [change.path for change in files.look()]
    assert files.look() == []


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux gives notices")
def test_a_look_does_not_ask_after_files_that_have_not_changed(files, folder, monkeypatch):
    asked = []
    stamp = watched_files.stamp
    monkeypatch.setattr(watched_files, "stamp", lambda file: asked.append(file) or stamp(file))
    folder.put({FIRST: "something else"})
    assert [change.path for change in files.look()] == [FIRST]
    assert len(asked) < 5
