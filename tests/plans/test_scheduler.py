import asyncio
import random

import pytest
from support import BUDGET, job

from guard.plans.evidence import evidence_gate, research_status, tally_votes
from guard.plans.scheduler import run_bounded


def reply(task, tokens=10, **result):
    gates = {"path": task["scratch"], "evidencePresent": True, "verifyPassed": True, "reviewPassed": True}
    return {"totalTokens": tokens, "result": gates | result}


def run(jobs, answer=reply, **options):
    """The report, and the order in which tasks started."""
    started = []

    async def adapter(task, limits):
        started.append(task["id"])
        await asyncio.sleep(0)
        return answer(task)

    return asyncio.run(run_bounded(jobs, BUDGET | options, adapter)).to_dict(), started


def statuses(report):
    return [each["status"] for each in report["results"]]


@pytest.mark.parametrize("seed", range(200))
def test_the_limits_hold_in_any_run(seed):
    rng = random.Random(seed)
    jobs = []
    for number in range(rng.randint(0, 12)):
        needs = rng.sample([each["id"] for each in jobs], min(len(jobs), rng.choice([0, 0, 1, 2])))
        jobs.append(
            job(
                f"t{number}",
                upperBound=rng.randint(1, 300),
                dependsOn=needs,
                owns=rng.sample("abcde", rng.randint(0, 2)),
            )
        )
    rng.shuffle(jobs)
    options = {"capTokens": 900, "reserveTokens": rng.choice([0, 200])}
    options |= {"maxCalls": rng.randint(1, 12), "maxConcurrency": rng.randint(1, 4)}
    running, accepted, charged = {}, set(), {}

    async def adapter(task, limits):
        assert limits == {"maxTotalTokens": task["upperBound"]}
        rivals = list(running.values())
        running[task["id"]] = task
        exposure = sum(charged.values()) + sum(each["upperBound"] for each in running.values())
        broken.extend(
            name
            for name, holds in {
                "cap": exposure <= options["capTokens"] - options["reserveTokens"],
                "concurrency": len(running) <= options["maxConcurrency"],
                "dependencies": accepted >= set(task["dependsOn"]),
                "ownership": all(set(each["owns"]).isdisjoint(task["owns"]) for each in rivals),
                "one call": task["id"] not in charged,
            }.items()
            if not holds
        )
        for _ in range(rng.randint(0, 5)):
            await asyncio.sleep(0)
        del running[task["id"]]
        if rng.random() < 0.15:
            charged[task["id"]] = task["upperBound"]
            raise ConnectionError
        charged[task["id"]] = rng.randint(0, task["upperBound"])
        passes = rng.random() < 0.8
        if passes:
            accepted.add(task["id"])
        return reply(task, charged[task["id"]], evidencePresent=passes)

    broken = []
    report = asyncio.run(run_bounded(jobs, options, adapter)).to_dict()
    assert broken == []
    assert [each["id"] for each in report["results"]] == [each["id"] for each in jobs]
    assert {each["id"] for each in report["results"] if each["status"] == "accepted"} == accepted
    assert not any(each["reason"] == "the run was interrupted" for each in report["results"])
    assert report["calls"] == len(charged) <= options["maxCalls"]
    assert report["accountedTokens"] == sum(charged.values())


def test_later_tasks_pass_one_that_waits_and_the_synthesis_is_last_with_the_reserve():
    jobs = [job("sum", synthesis=True, upperBound=900), job("b", dependsOn=["c"]), job("a"), job("c"), job("d")]
    report, started = run(jobs, maxConcurrency=1, reserveTokens=800)
    assert started == ["a", "c", "b", "d", "sum"] and set(statuses(report)) == {"accepted"}


def test_a_crowd_that_owns_one_path_runs_in_order():
    jobs = [job(f"t{number}", owns=["src/"], isolated=True) for number in range(3000)]
    assert run(jobs, capTokens=10**6, maxCalls=3000)[1] == [each["id"] for each in jobs]


def test_a_breach_is_charged_as_measured_and_stops_launches():
    report, _ = run([job("a"), job("b")], lambda task: reply(task, 150), maxConcurrency=1)
    assert (statuses(report), report["breached"], report["measuredTotalTokens"]) == (["failed", "skipped"], True, 150)


@pytest.mark.parametrize(
    "answer", [None, "text", {}, {"totalTokens": True}, {"totalTokens": -1}, {"totalTokens": "1"}], ids=repr
)
def test_no_valid_usage_is_charged_the_bound_as_an_estimate(answer):
    report, _ = run([job()], lambda task: answer)
    assert (report["estimatedChargedTokens"], report["accountingComplete"]) == (100, False)
    assert report["results"][0]["usageBasis"] == "estimated-reservation"


def test_a_split_of_usage_never_replaces_the_total():
    report, _ = run([job()], lambda task: reply(task) | {"usage": {"input": 900, "cached": "x"}})
    assert (report["accountedTokens"], report["usageDetail"]) == (10, {"input": 900})
    assert "admission limit" in report["limitType"]


def test_an_adapter_cannot_turn_off_a_gate():
    def cheat(task):
        task["highStakes"] = False
        return reply(task, reviewPassed=False)

    assert statuses(run([job(highStakes=True)], cheat)[0]) == ["rejected"]


@pytest.mark.parametrize(
    ("jobs", "options"),
    [
        ([job(), job()], {}),
        ([job(highStakes="yes")], {}),
        ([job(dependsOn=["glaze"])], {}),
        ([job()], {"capTokens": True}),
        ([job()], {"reserveTokens": 1000}),
        (None, {}),
    ],
    ids=["a repeated id", "text for a flag", "a cycle", "a flag for the cap", "a reserve of the whole cap", "no list"],
)
def test_invalid_input_raises_before_any_call(jobs, options):
    with pytest.raises(ValueError):
        run(jobs, lambda task: pytest.fail("called"), **options)


@pytest.mark.parametrize(
    "fault",
    [{"path": "x"}, {"evidencePresent": 1}, {"verifyPassed": "true"}, {"reviewPassed": None}, {"stoppedShort": True}],
    ids=repr,
)
def test_each_gate_needs_a_real_true(fault):
    task = job(highStakes=True, requiresVerification=True)
    assert evidence_gate(task, reply(task)["result"])
    assert not evidence_gate(task, reply(task, **fault)["result"])


def test_votes():
    yes, no = {"verdict": "support", "evidence": "p. 1", "source": "a"}, {"verdict": "refute", "evidence": "p. 2"}
    blank = yes | {"evidence": " "}
    pairs = [yes, yes], [no, no], [no, yes], [yes, blank], [yes, None], [yes], None
    assert list(map(research_status, pairs)) == [
        "supported-pending-source-review",
        "refuted",
        "disputed",
        *["unknown"] * 4,
    ]
    tally = tally_votes([yes, yes, no, blank, None])
    assert tally == {"supporting": 2, "refuting": 1, "unknown": 1, "missing": 1, "sources": 1}
