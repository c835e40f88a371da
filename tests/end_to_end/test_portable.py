"""The main jobs, by means that Windows and macOS have too. The workflow runs this module there."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress

from support import KILN, NOTES, PLAN, PROJECT, job, plan_yaml, skill_md

BUDGET = {"capTokens": 1000, "maxCalls": 5, "maxConcurrency": 2}
# Waits for a file that the test makes, then leaves its evidence.
PATIENT_WORKER = """
import json, os, sys, time
task = json.load(sys.stdin)["task"]
while not os.path.exists("../go"):
    time.sleep(0.05)
with open(task["scratch"], "w") as evidence:
    evidence.write("done")
print(json.dumps({"totalTokens": 1, "result": {"path": task["scratch"], "evidencePresent": True}}))
"""


def test_a_skill_with_crlf_is_checked_mended_and_locked(repo):
    repo.git("config", "core.autocrlf", "true")
    repo.put({KILN: skill_md(description="Modes: slow", more="allowed-tools: Read\n").replace("\n", "\r\n")})
    assert repo.rules(KILN) == ["skill-unquoted-colon"]
    repo.guard("check", "--fix")
    assert '"Modes: slow"\r\n' in repo.read(KILN)
    repo.guard("skills", "lock", "--pin", ".")
    repo.git("add", "-A")
    assert repo.rules("--staged") == []


def test_a_path_in_another_letter_case_is_checked_or_refused(repo):
    repo.save({KILN: "broken"})
    done = repo.guard("check", KILN.upper(), code=None)
    assert (done.code, "skill-frontmatter" in done.out) in ((1, True), (2, False))


def test_the_library_is_searched_from_the_shell(repo):
    repo.save({KILN: skill_md()})
    assert repo.search("firing") == ["kiln"]
    typed = os.path.join("skills", "kiln")
    assert "Warm it slowly." in repo.guard("skills", "shell", stdin=f"fetch {typed}\n").out


def test_installed_hooks_stop_scratch_at_commit_and_push(repo):
    repo.with_remote().save()
    repo.guard("init")
    assert repo.json("doctor")["guarded"]
    repo.add({NOTES: "private"})
    assert NOTES in repo.git_fails("commit", "-m", "leak")
    repo.save()
    assert NOTES in repo.git_fails("push", "origin", "main")


def test_a_reader_that_leaves_early_does_not_change_the_verdict(repo):
    repo.add({NOTES: "private"})
    with repo.start("guard", "check") as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 1)


def test_the_example_plan_runs(repo):
    shutil.copytree(PROJECT / "examples", repo.root / "examples")
    repo.put({".gitignore": ".frugal-fable/\n__pycache__/\n"})
    repo.git("add", "-A")
    repo.save()
    adapter = f'"{sys.executable}" examples/adapter.py'
    report = repo.json("plan", "run", "examples/token-store.plan.yaml", "--adapter", adapter, "--reviewer", adapter)
    assert {result["status"] for result in report["results"]} == {"accepted"}


def test_a_run_keeps_a_second_one_out_and_outlasts_a_reader_of_its_ledger(repo):
    repo.save({PLAN: plan_yaml(job("a"), job("b"), options=BUDGET), "worker.py": PATIENT_WORKER})
    command = ["plan", "run", PLAN, "--adapter", f'"{sys.executable}" worker.py', "--overwrite", "--json"]
    ledger = repo.root / ".frugal-fable/firing/_ledger.json"
    with repo.start("guard", *command) as run:
        try:
            while not ledger.exists() and run.poll() is None:
                time.sleep(0.05)
            assert "another run" in repo.guard(*command, code=1).err
            with open(ledger, "rb"):
                repo.put({"../go": ""})
                with suppress(subprocess.TimeoutExpired):
                    run.wait(2)
        finally:
            repo.put({"../go": ""})
        out, _ = run.communicate()
    assert [result["status"] for result in json.loads(out)["results"]] == ["accepted", "accepted"]
    assert json.loads(ledger.read_text())["state"] == "finished"
