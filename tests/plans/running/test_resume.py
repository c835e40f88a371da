"""Going on with an earlier run, also one that was killed."""

import json
import os
import random
import signal
import sys

import pytest
from killing import KILLER
from support import PLAN

ONCE_MENDED = 'test -e "$OUT/mended"'


def test_accepted_tasks_are_kept_and_tokens_add_up_over_runs(runs):
    runs.plan(runs.task("first"), runs.task("second", ONCE_MENDED, dependsOn=["first"]), maxCalls=2)
    runs.run()
    assert runs.run("--resume")["accountedTokens"] == 207
    runs.signal("mended")
    report = runs.run("--resume")
    assert (report["measuredTotalTokens"], report["estimatedChargedTokens"], report["calls"]) == (14, 200, 1)
    assert runs.run("--resume")["accountedTokens"] == 214
    assert runs.called() == ["first", "second", "second", "second"]
    assert runs.requests()[-1]["dependencies"][0]["summary"] == "did first"


def test_earlier_tokens_count_against_the_cap(runs):
    runs.plan(runs.task("glaze", "false"), capTokens=150)
    runs.run()
    assert "50 tokens left" in runs.run("--resume")["glaze"]["reason"]
    assert runs.run("--overwrite")["accountedTokens"] == 100


@pytest.mark.parametrize("change", ["definition", "evidence"])
def test_a_changed_task_runs_again_with_all_that_build_on_it(runs, repo, change):
    first = runs.task("first")
    rest = runs.task("second", dependsOn=["first"]), runs.task("apart"), runs.task("last", synthesis=True)
    runs.plan(first, *rest)
    runs.run()
    if change == "definition":
        runs.plan(first | {"objective": "Something else."}, *rest)
    else:
        repo.put({first["scratch"]: "rewritten"})
    assert runs.run("--resume")["apart"]["kept"]
    assert runs.called()[4:] == ["first", "second", "last"]


def test_what_an_earlier_attempt_left_goes_to_the_reviewer_until_it_is_undone(runs, repo):
    do = f"if {ONCE_MENDED}; then echo two > src/b.txt; else echo early > src/a.txt; false; fi"
    runs.plan(runs.task("glaze", do, highStakes=True, x_review='! grep early "$PATCH"'))
    early = runs.run(review=True)["glaze"]["patch"]
    runs.signal("mended")
    result = runs.run("--resume", review=True)["glaze"]
    assert (result["status"], result["earlierPatches"]) == ("rejected", [early])
    repo.git("apply", "-R", early)
    assert runs.run("--resume", review=True)["glaze"]["status"] == "accepted"


SETTLED = {
    "undone": lambda runs, task: runs.box.git("checkout", "docs"),
    "committed": lambda runs, task: runs.box.git("commit", "-qam", "Wanted"),
    "owned": lambda runs, task: runs.plan(task | {"owns": ["docs/"]}),
}


@pytest.mark.parametrize("settle", SETTLED.values(), ids=SETTLED)
def test_a_stray_edit_keeps_its_task_rejected_until_it_is(runs, settle):
    task = runs.task("glaze", f"{ONCE_MENDED} || echo two > docs/c.txt", owns=["src/"])
    runs.plan(task)
    runs.run()
    runs.signal("mended")
    for _ in range(2):
        result = runs.run("--resume")["glaze"]
        assert (result["status"], result["usage"]) == ("rejected", 0) and "docs/c.txt" in result["reason"]
    settle(runs, task)
    assert runs.run("--resume")["statuses"] == ["accepted"]


def test_a_stray_edit_that_the_worker_committed_is_not_settled(runs):
    runs.one("echo two > docs/c.txt; git commit -qam mine; true", owns=["src/"])
    assert runs.run("--resume")["statuses"] == ["rejected"]


def test_the_synthesis_runs_again_when_a_task_has_left_the_plan(runs):
    first, last = runs.task("first"), runs.task("last", synthesis=True)
    runs.plan(first, runs.task("dropped"), last)
    runs.run()
    runs.plan(first, last)
    runs.run("--resume")
    assert runs.called() == ["first", "dropped", "last", "last"]


def test_a_kept_task_whose_edits_have_gone_is_named(runs, repo):
    runs.one("echo two >> src/a.txt")
    assert runs.run("--resume")["notes"] == []
    repo.git("checkout", "src")
    assert "edits of glaze have been undone" in runs.run("--resume")["notes"][0]


def test_earlier_evidence_is_neither_overwritten_unasked_nor_believed(runs, repo):
    runs.one()
    first = repo.read(runs.ledger_path)
    assert "--resume" in repo.guard(*runs.command, code=1).err
    runs.plan(runs.task("glaze", x_evidence=False))
    assert "not written by this call" in runs.run("--overwrite")["glaze"]["reason"]
    assert repo.read(f"{runs.folder}/_ledger.1.json") == first


def test_a_ledger_of_the_first_release_is_charged_and_proves_nothing(runs, repo):
    done = runs.task("done", requiresVerification=True, checks=["true"])
    result = {"path": done["scratch"], "evidencePresent": True, "verifyPassed": True}
    rows = [
        {"id": "done", "status": "accepted", "reason": None, "usage": 30, "usageBasis": "measured", "result": result},
        {"id": "cut", "status": "running", "reservedTokens": 100},
    ]
    old = {"version": 1, "plan": PLAN, "state": "running", "accountedTokens": 30, "results": rows}
    repo.put({runs.ledger_path: json.dumps(old), done["scratch"]: "old"})
    runs.plan(done, runs.task("cut"))
    verified = runs.by_id(repo.json("plan", "verify", PLAN, runs.ledger_path, code=1))
    assert verified["statuses"] == ["accepted", "failed"] and verified["done"]["proof"]["checks"] == "claimed"
    report = runs.run("--resume")
    assert (runs.called(), report["accountedTokens"]) == (["done", "cut"], 144) and "0.1.0" in report["notes"][0]


DAMAGED = {
    "cut short": '{"results": [',
    "a row of the wrong type": '{"results": [7]}',
    "a count as text": '{"results": [{"id": "glaze", "status": "failed", "usage": "7"}]}',
    "an unknown status": '{"results": [{"id": "glaze", "status": "Accepted"}]}',
    "from a later release": '{"version": 2, "results": []}',
    "another plan's": '{"plan": "other.plan.yaml", "results": [{"id": "other", "status": "skipped"}]}',
}


@pytest.mark.parametrize("ledger", DAMAGED.values(), ids=DAMAGED)
def test_a_ledger_that_cannot_be_resumed_is_refused_and_kept(runs, repo, ledger):
    runs.plan(runs.task("glaze"))
    repo.put({runs.ledger_path: ledger})
    assert runs.ledger_path in repo.guard(*runs.command, "--resume", code=1).err
    runs.run("--overwrite")
    assert repo.read(f"{runs.folder}/_ledger.1.json") == ledger


@pytest.mark.parametrize("isolated", [False, True], ids=["shared", "isolated"])
def test_the_work_of_a_killed_call_is_saved_and_its_bound_charged(runs, repo, isolated):
    do = f'{ONCE_MENDED} && exit; echo half > src/a.txt; echo go > "$OUT/working"; sleep 600'
    runs.plan(runs.task("first"), runs.task("cut", do, isolated=isolated), runs.task("later"))
    with runs.start() as process:
        runs.wait_for("working")
        process.kill()
    assert runs.ledger()["statuses"] == ["accepted", "running", "pending"]
    runs.signal("mended")
    report = runs.run("--resume")
    assert report["statuses"] == ["accepted"] * 3 and report["accountedTokens"] == 121
    assert "+half" in repo.read(f"{runs.folder}/cut.patch")
    assert len(repo.git("worktree", "list").splitlines()) == 1


def test_a_stray_edit_of_a_killed_call_counts_and_the_users_later_edit_does_not(runs, repo):
    do = f'{ONCE_MENDED} && exit; echo two > docs/c.txt; echo go > "$OUT/working"; sleep 600'
    runs.plan(runs.task("cut", do, owns=["src/"]), runs.task("later", owns=["docs/"]))
    with runs.start() as process:
        runs.wait_for("working")
        process.kill()
    log = repo.root / runs.folder / "cut.log"
    runs.wait_until(lambda: log.stat().st_mtime_ns >= (runs.out / "working").stat().st_mtime_ns)
    runs.signal("mended")
    repo.put({"mine": "after the kill\n"})
    os.utime(repo.root / "mine", (0, log.stat().st_mtime + 60))
    assert list(runs.run("--resume")["cut"]["strays"]) == ["docs/c.txt"]
    repo.git("checkout", "docs")
    assert runs.run("--resume")["statuses"] == ["accepted", "accepted"]


def test_a_merge_that_was_killed_halfway_is_finished(runs, repo):
    """Git runs the filter as it writes each file, so the kill comes between two of them."""
    stall = 'if [ "$PWD" = "$ROOT" ] && mkdir "$OUT/once"; then echo go > "$OUT/landing"; sleep 600; fi; cat'
    repo.git("config", "filter.stall.smudge", stall)
    repo.save({".gitattributes": "src/b.txt filter=stall\n"})
    runs.plan(runs.task("glaze", "for file in src/* docs/*; do echo two >> $file; done", isolated=True))
    with runs.start(start_new_session=True) as process:
        runs.wait_for("landing")
        os.killpg(process.pid, signal.SIGKILL)
    assert repo.read("src/a.txt") == "one\ntwo\n" and not (repo.root / "src/b.txt").exists()
    assert runs.run("--resume")["glaze"]["kept"]
    assert {repo.read(path) for path in ("src/a.txt", "src/b.txt", "docs/c.txt")} == {"one\ntwo\n"}


def test_a_kill_at_any_moment_leaves_what_resume_can_finish(runs, repo):
    runs.plan(
        runs.task("here", "echo two > src/a.txt", owns=["src/a.txt"], checks=["true"]),
        runs.task("there", "echo two >> src/b.txt", owns=["src/b.txt"], isolated=True, dependsOn=["here"]),
    )
    repo.git("add", PLAN)
    repo.save()

    def killed_at(step, code):
        repo.git("checkout", "src")
        repo.git("clean", "-ffdxq")
        (runs.out / "requests").write_text("")
        return repo.call(sys.executable, "-c", KILLER, str(step), *runs.command, code=code)

    steps = int(killed_at(0, 0).out.split()[-1])
    for step in random.Random(0).sample(range(1, steps), int(os.environ.get("GUARD_TEST_KILLS", 8))):
        killed_at(step, None)
        report = runs.run("--resume")
        assert report["statuses"] == ["accepted", "accepted"], step
        assert (repo.read("src/a.txt"), repo.read("src/b.txt")) == ("two\n", "one\ntwo\n"), step
        assert report["accountedTokens"] >= 7 * len(runs.called()), step
        assert not (repo.root / ".git/worktrees").exists() and not (repo.root / ".git/guard/runs/firing").exists()
