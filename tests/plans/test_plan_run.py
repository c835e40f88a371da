import json
import os
import signal
import time
from pathlib import Path

import pytest
from support import BUDGET, PLAN, Symlink, job, plan_yaml

LEDGER = ".frugal-fable/firing/_ledger.json"
RUN = ("plan", "run", PLAN, "--adapter", "python adapter.py")
# Each task's id says how the worker behaves.
ADAPTER = """
import json, os, pathlib, subprocess, sys, time
task = json.load(sys.stdin)["task"]
name, evidence = task["id"], pathlib.Path(task["scratch"])
if name == "hang":
    pathlib.Path("child.pid").write_text(str(subprocess.Popen(["sleep", "60"]).pid))
    time.sleep(60)
elif name == "flood":
    while True:
        print("x" * 100_000)
elif name == "rubbish":
    print("Thinking...")
elif name == "copycat":
    evidence.symlink_to("good.md")
elif name == "link":
    evidence.symlink_to(os.path.abspath("adapter.py"))
elif name != "idle":
    evidence.write_text(" " if name == "blank" else "evidence")
print(json.dumps({"totalTokens": 7, "result": {"path": task["scratch"], "evidencePresent": True}}))
sys.exit(name == "crash")
"""


def prepare(repo, *names, **options):
    repo.put({"adapter.py": ADAPTER, PLAN: plan_yaml(*map(job, names), options=BUDGET | options)})


def statuses(report):
    return {each["id"]: each["status"] for each in report["results"]}


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(pid):
    """A child that nobody reaps stays as a zombie."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] == "Z"
    except OSError:
        return True


def test_only_evidence_on_disk_is_accepted_and_failures_cost_their_bound(repo):
    expected = {"good": "accepted", "idle": "rejected", "blank": "rejected", "link": "rejected", "copycat": "rejected"}
    expected |= dict.fromkeys(["crash", "rubbish", "flood"], "failed")
    prepare(repo, *expected)
    report = repo.json(*RUN, code=1)
    assert statuses(report) == statuses(json.loads(repo.read(LEDGER))) == expected
    assert (report["measuredTotalTokens"], report["estimatedChargedTokens"]) == (35, 300)
    assert (repo.root / LEDGER).stat().st_mode & 0o777 == 0o600


def test_a_timeout_stops_the_adapter_and_its_children(repo):
    prepare(repo, "hang")
    assert "timed out" in repo.json(*RUN, "--timeout", "3", code=1)["results"][0]["reason"]
    wait_for(lambda: has_ended(repo.read("child.pid")))


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_stops_the_adapters_and_leaves_a_true_ledger(repo, stop):
    prepare(repo, "good", "hang", "later", maxConcurrency=1)
    process = repo.start("guard", *RUN)
    wait_for(lambda: (repo.root / "child.pid").exists() and repo.read("child.pid"))
    assert statuses(json.loads(repo.read(LEDGER))) == {"good": "accepted", "hang": "running", "later": "pending"}
    assert "another run" in repo.guard(*RUN, "--overwrite", code=1).err
    process.send_signal(stop)
    assert b"interrupted" in process.communicate(timeout=30)[1] and process.returncode == 130
    ledger = json.loads(repo.read(LEDGER))
    assert statuses(ledger) == {"good": "accepted", "hang": "failed", "later": "skipped"}
    assert (ledger["state"], ledger["estimatedChargedTokens"]) == ("interrupted", 100)
    wait_for(lambda: has_ended(repo.read("child.pid")))


def test_earlier_evidence_is_neither_overwritten_unasked_nor_believed(repo):
    prepare(repo, "good")
    repo.at("deep").guard("plan", "run", f"../{PLAN}", "--adapter", "python ../adapter.py")
    first = repo.read(LEDGER)
    assert "--overwrite" in repo.guard(*RUN, code=1).err
    prepare(repo, "good", "idle")
    repo.put({job("idle")["scratch"]: "from an earlier run"})
    assert statuses(repo.json(*RUN, "--overwrite", code=1)) == {"good": "accepted", "idle": "rejected"}
    assert repo.read(LEDGER.replace(".json", ".1.json")) == first


def test_nothing_starts_when_the_plan_the_adapter_or_the_folder_is_wrong(repo):
    prepare(repo, "good", "good")
    assert "plan-duplicate-id" in repo.guard(*RUN, code=1).out
    repo.put({".guard.yaml": "rules: {plan-duplicate-id: off, plan-shared-scratch: off}\n"})
    assert "already used" in repo.guard(*RUN, code=1).err
    repo.put({PLAN: plan_yaml()})
    assert "options" in repo.guard(*RUN, code=2).err
    prepare(repo, "good")
    repo.guard("plan", "run", PLAN, "--adapter", "no-such-program; touch x", code=2)
    assert not (repo.root / ".frugal-fable").exists()
    repo.put({".frugal-fable": Symlink(str(repo.at("../elsewhere").root))})
    assert "link" in repo.guard(*RUN, code=1).err
    assert os.listdir(repo.root / "../elsewhere") == []


def test_verify(repo):
    jobs = [job("after", dependsOn=["absent"]), job("good"), job("absent"), job("claimed"), job("over")]
    replies = {
        each["id"]: {
            "totalTokens": 101 if each["id"] == "over" else 5,
            "result": {"path": each["scratch"], "evidencePresent": True},
        }
        for each in jobs
        if each["id"] != "absent"
    }
    repo.put({PLAN: plan_yaml(*jobs), "r.json": json.dumps(replies).encode("utf-16")})
    repo.put({each["scratch"]: "evidence" for each in jobs if each["id"] != "claimed"})
    report = repo.json("plan", "verify", PLAN, "r.json", code=1)
    assert list(statuses(report).values()) == ["rejected", "accepted", "failed", "rejected", "failed"]
    for text, said in {'{\n"a": 1,}': "r.json:2:", "[]": "object", '{"a": 1, "a": 2}': "twice"}.items():
        repo.put({"r.json": text})
        assert said in repo.guard("plan", "verify", PLAN, "r.json", code=2).err
