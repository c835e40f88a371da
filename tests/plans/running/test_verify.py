"""`guard plan verify`."""

import json

import pytest
from support import PLAN, job

VERIFY = ("plan", "verify", PLAN)
RANGE = ("--range", "HEAD~1..HEAD")


def reply(task, tokens=5, **more):
    return {"totalTokens": tokens, "result": {"path": task["scratch"], "evidencePresent": True}} | more


def test_replies_of_another_runner(runs, repo):
    after, good, absent, claimed, over, split = tasks = [
        job("after", dependsOn=["absent"]),
        *map(job, ["good", "absent", "claimed", "over", "split"]),
    ]
    replies = {task["id"]: reply(task) for task in (after, good, claimed)}
    replies |= {"over": reply(over, 101), "split": reply(split, usage={"input": 6}), "stranger": reply(absent)}
    runs.plan(*tasks)
    repo.put({"r.json": json.dumps(replies).encode("utf-16")})
    repo.put({task["scratch"]: "evidence" for task in tasks if task is not claimed})
    done = repo.guard(*VERIFY, "r.json", "--json", code=1)
    statuses = runs.by_id(json.loads(done.out))["statuses"]
    assert statuses == ["rejected", "accepted", "failed", "rejected", "failed", "failed"] and "stranger" in done.err


BAD_RESULTS = {
    "a stray comma": ('{\n"a": 1,}', "r.json:2:7: not valid JSON: a comma follows"),
    "a reply as a model writes it": ("```json\n{}\n```", "Markdown code fence"),
    "Windows-1252": (b'{"caf\xe9": 1}', "r.json:1:6: the file is not UTF-8"),
    "a list": ("[]", "object"),
    "a repeated key": ('{"a": 1, "a": 2}', "twice"),
    "a damaged ledger": ('{"results": [{"id": 3}]}', "`id`"),
}


@pytest.mark.parametrize(("text", "said"), BAD_RESULTS.values(), ids=BAD_RESULTS)
def test_results_that_cannot_be_read(runs, repo, text, said):
    runs.plan(job())
    repo.put({"r.json": text})
    assert said in repo.guard(*VERIFY, "r.json", code=2).err


def test_damage_in_a_journal_is_not_blamed_on_its_ledger(runs, repo):
    runs.plan(job())
    repo.put({"r.json": '{"results": []}', "r.jsonl": "{broken\n"})
    assert "line 1 of r.jsonl" in repo.guard(*VERIFY, "r.json", code=2).err


def test_nothing_to_verify_is_no_pass(runs, repo):
    runs.plan(job())
    repo.guard(*VERIFY, code=2)


def test_checks_are_run_only_when_asked_and_then_outrank_the_reply(runs, repo):
    task = job(requiresVerification=True, checks=["echo broken; false"])
    claims = {"path": task["scratch"], "evidencePresent": True, "verifyPassed": True}
    runs.plan(task)
    repo.put({"r.json": json.dumps({"glaze": reply(task, result=claims)}), task["scratch"]: "evidence"})
    assert repo.json(*VERIFY, "r.json")["results"][0]["proof"]["checks"] == "claimed"
    [result] = repo.json(*VERIFY, "r.json", "--run-checks", code=1)["results"]
    assert result["proof"]["checks"] == "observed" and "| broken" in result["reason"]
    assert "| broken" in repo.guard(*VERIFY, "--run-checks", code=1).out


def test_a_ledger_keeps_the_verdicts_of_its_run_while_nothing_changes(runs, repo):
    tasks = [runs.task(name, checks=["true"], owns=[]) for name in ("same", "redefined", "rewritten")]
    runs.plan(*tasks, runs.task("rude", ": > stray", owns=[]))
    runs.run()
    tasks[1]["checks"] = ["a stricter check"]
    runs.plan(*tasks, runs.task("rude", ": > stray", owns=[]))
    repo.put({tasks[2]["scratch"]: "something else"})
    report = runs.by_id(repo.json(*VERIFY, runs.ledger_path, code=1))
    assert report["statuses"] == ["accepted", "rejected", "rejected", "rejected"]
    assert report["same"]["proof"]["checks"] == "observed"


def test_a_range_names_each_path_that_no_task_may_edit(runs, repo):
    runs.plan(job(owns=["src/"]), job("reader", tier="economy"))
    repo.git("add", PLAN)
    repo.git("mv", "docs/c.txt", "src/c.txt")
    strays = [".frugal-fable/firing/glaze.md", ".guard.yaml", "docs/c.txt", *(f"new/{number}" for number in range(9))]
    repo.save({path: "{}" for path in ["guard.lock", "src/a.txt", *strays] if path != "docs/c.txt"})
    assert repo.json(*VERIFY, *RANGE, code=1)["range"]["notAllowed"] == strays
    report = repo.guard(*VERIFY, *RANGE, code=1).out
    assert all(path in report for path in strays)
    runs.plan(job(owns=["src/"]), job("free"))
    verdict = repo.json(*VERIFY, *RANGE, code=1)
    assert verdict["range"]["notAllowed"] == strays[:2] and "no `owns` in free: docs/c.txt" in verdict["notes"][0]


def test_a_range_starts_at_its_merge_base(runs, repo):
    runs.plan(job(owns=["src/"]))
    repo.git("branch", "work")
    repo.save({"docs/c.txt": "moved on\n"})
    repo.git("switch", "-q", "work")
    repo.save({"src/a.txt": "two\n"})
    assert "1 changed path in the range" in repo.guard(*VERIFY, "--range", "main..work").out
