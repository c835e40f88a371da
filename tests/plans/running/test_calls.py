"""Starting calls, and stopping all that they start."""

import os
import shlex
import signal
import subprocess
import sys

import pytest
from support import PLAN, Symlink, job, plan_yaml

from guard.plans.running.calls import strays

needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc, and uses setsid and timeout")
# In a session of its own, without its parent or guard's variable, and deaf to a polite request.
DAEMON = """(setsid env -i OUT="$OUT" sh -c 'trap "" TERM; echo $$ > "$OUT/pid"; exec sleep 600' &); after pid"""
WRAPPED = """timeout 600 setsid sh -c 'echo $$ > "$OUT/pid"; exec sleep 600'"""


@needs_linux
def test_a_daemon_does_not_outlive_the_call_that_started_it(runs):
    result = runs.one(DAEMON, checks=['! kill -0 "$(cat "$OUT/pid")"'])
    assert result["status"] == "accepted"


@needs_linux
@pytest.mark.parametrize("fields", [{"do": WRAPPED}, {"checks": [WRAPPED]}], ids=["a call", "a check"])
def test_a_timeout_reaches_through_wrappers(runs, fields):
    runs.plan(runs.task("glaze", **fields))
    assert "timed out after 3 s" in runs.run("--timeout", "3")["glaze"]["reason"]
    assert not runs.is_alive(runs.wait_for("pid"))


@needs_linux
@pytest.mark.parametrize(
    "stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT], ids=lambda each: each.name
)
def test_a_signal_stops_the_calls_and_leaves_a_true_ledger(runs, stop):
    runs.plan(runs.task("good"), runs.task("hang", f"echo two > src/a.txt; {WRAPPED}"), runs.task("later"))
    process = runs.start(preexec_fn=lambda: signal.signal(stop, signal.SIG_DFL))
    pid = runs.wait_for("pid")
    process.send_signal(stop)
    report, errors = process.communicate(timeout=120)
    assert process.returncode == 130 and b"interrupted" in errors and b"git apply -R" in report
    ledger = runs.ledger()
    assert (ledger["state"], ledger["statuses"]) == ("interrupted", ["accepted", "failed", "skipped"])
    assert ledger["estimatedChargedTokens"] == 100 and not runs.is_alive(pid)


@needs_linux
def test_nothing_outlives_a_guard_that_is_killed(runs):
    runs.plan(runs.task("glaze", f"{DAEMON}; sleep 600"))
    with runs.start(start_new_session=True) as process:
        pid = runs.wait_for("pid")
        os.killpg(process.pid, signal.SIGKILL)
    runs.wait_until(lambda: not runs.is_alive(pid))


@needs_linux
@pytest.mark.parametrize("guard_too", [False, True], ids=["guard stops it", "the next run stops it"])
def test_a_call_whose_keeper_is_killed(runs, repo, guard_too):
    runs.plan(job())
    adapter = ("--adapter", shlex.join(["sh", "-c", f'echo $PPID > "$OUT/keeper"; {WRAPPED}']))
    with runs.start(*adapter) as process:
        pid = runs.wait_for("pid")
        keeper = int(runs.wait_for("keeper"))
        if guard_too:
            os.kill(keeper, signal.SIGSTOP)
            process.kill()
        os.kill(keeper, signal.SIGKILL)
        process.communicate(timeout=120)
    if guard_too:
        assert runs.is_alive(pid)
        runs.run("--resume")
    assert not runs.is_alive(pid)


def test_an_ignored_signal_stays_ignored_in_guard_and_in_its_calls(runs):
    runs.plan(runs.task("glaze", 'echo go > "$OUT/working"; after sent; kill -HUP $$'))
    process = runs.start(before=["nohup"])
    runs.wait_for("working")
    process.send_signal(signal.SIGHUP)
    runs.signal("sent")
    process.communicate(timeout=120)
    assert process.returncode == 0


def test_ps_shows_a_process_with_its_parent_and_its_mark():
    with subprocess.Popen(["sleep", "600"], env={**os.environ, "GUARD_RUN_TEST": "1."}) as child:
        found = [process for process in strays.from_ps() if process.pid == child.pid]
        child.kill()
    assert found[0].parent == os.getpid() and b"GUARD_RUN_TEST=1." in found[0].environment


def test_one_run_at_a_time_uses_a_folder(runs, repo):
    runs.plan(runs.task("glaze", 'echo go > "$OUT/working"; after refused'))
    process = runs.start()
    runs.wait_for("working")
    assert "another run" in repo.guard(*runs.command, "--resume", code=1).err
    runs.signal("refused")
    process.communicate(timeout=120)
    assert process.returncode == 0


BAD_REPLIES = {
    "prose": ("echo Thinking...", "printed `Thinking...`, not one JSON reply"),
    "nothing": ("true", "printed nothing"),
    "a flood": ("yes", "more than the limit of 4 MiB"),
    "deep nesting": (f"""echo '{{"totalTokens": 1, "result": {"[" * 200 + "]" * 200}}}'""", "not one JSON reply"),
}


@pytest.mark.parametrize(("adapter", "said"), BAD_REPLIES.values(), ids=BAD_REPLIES)
def test_a_bad_reply_costs_the_bound(runs, adapter, said):
    runs.plan(job())
    result = runs.run("--adapter", adapter)["glaze"]
    assert said in result["reason"] and result["usage"] == 100


def test_a_call_that_never_started_is_not_charged(runs):
    (runs.out / "broken").write_text("#!/no/such/interpreter\n")
    (runs.out / "broken").chmod(0o755)
    runs.plan(job())
    report = runs.run("--adapter", shlex.quote(str(runs.out / "broken")))
    assert (report["statuses"], report["accountedTokens"], report["calls"]) == (["failed"], 0, 0)


def test_few_open_files_only_mean_fewer_calls_at_once(runs, repo):
    runs.plan(*(runs.task(f"t{number}") for number in range(20)), maxConcurrency=20, capTokens=2000)
    repo.call("sh", "-c", 'ulimit -n 40; exec guard "$@"', "sh", *runs.command)


def test_the_adapters_files_are_named_from_the_current_folder(runs, repo):
    repo.put({"worker.ignored": (runs.out / "worker.py").read_text()})
    runs.plan(runs.task("here"), runs.task("there", isolated=True))
    repo.at("deep").guard("plan", "run", f"../{PLAN}", "--adapter", "python ../worker.ignored")
    repo.guard("plan", "run", PLAN, "--adapter", "python worker.ignored", "--overwrite")


def test_a_package_named_guard_in_the_repository_is_not_imported(runs, repo):
    repo.put({"guard/__init__.py": "raise SystemExit('the wrong guard')", "json.py": "raise SystemExit('no json')"})
    assert runs.one()["status"] == "accepted"


WRONG_USAGE = {
    "no worker": ((), "one of --adapter"),
    "two workers": (("--adapter", "true", "--agent", "codex"), "one of --adapter"),
    "no such program": (("--adapter", "no-such-program; touch x"), "not a program"),
    "an open quote": (("--adapter", "true", "--reviewer", "'"), "--reviewer: no closing"),
    "a missing client": (("--agent", "codex"), "npm install"),
    "resume and overwrite": (("--adapter", "true", "--resume", "--overwrite"), "only one"),
}


@pytest.mark.parametrize(("args", "said"), WRONG_USAGE.values(), ids=WRONG_USAGE)
def test_wrong_usage_starts_nothing(runs, repo, args, said):
    runs.plan(job())
    if "npm" in said:
        repo.env["PATH"] = os.path.dirname(sys.executable)
    assert said in repo.guard("plan", "run", PLAN, *args, code=2).err
    assert not (repo.root / ".frugal-fable").exists()


def test_nothing_starts_when_the_plan_or_its_folder_is_wrong(runs, repo):
    runs.plan(job(), job())
    assert "plan-duplicate-id" in repo.guard(*runs.command, code=1).out
    repo.put({".guard.yaml": "rules: {plan-duplicate-id: off, plan-shared-scratch: off}\n"})
    assert "already used" in repo.guard(*runs.command, code=1).err
    repo.put({PLAN: plan_yaml()})
    assert "options" in repo.guard(*runs.command, code=2).err
    runs.plan(job())
    repo.put({".frugal-fable": Symlink(str(repo.at("../elsewhere").root))})
    assert "link" in repo.guard(*runs.command, code=1).err
    assert os.listdir(repo.root / "../elsewhere") == []
