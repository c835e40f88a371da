"""Evidence, checks, the review, and what a call is told and charged."""

import pytest
from support import PLAN

NO_EVIDENCE = {
    "absent": (":", "does not exist"),
    "blank": ('echo " " > $SCRATCH', "is empty"),
    "a link out of scratch": ('ln -s "$ROOT/src/a.txt" $SCRATCH', "leads out"),
    "a link to its log": ("echo text; ln -s glaze.log $SCRATCH", "not its own"),
    "a pipe": ("mkfifo $SCRATCH", "does not exist"),
}
USAGE = {
    "a crash": ("false", {}, 100, "estimated-reservation"),
    "a crash above the bound": ("false", {"totalTokens": 500}, 500, "measured"),
    "parts above the total": (":", {"usage": {"input": 4, "output": 4}}, 100, "estimated-reservation"),
    "no whole number": (":", {"totalTokens": 7.5}, 100, "estimated-reservation"),
}


@pytest.mark.parametrize(("do", "said"), NO_EVIDENCE.values(), ids=NO_EVIDENCE)
def test_evidence_has_to_be_on_disk(runs, do, said):
    assert said in runs.one(do, x_evidence=False)["reason"]


def test_a_failed_check_rejects_whatever_the_reply_says_and_its_end_is_quoted(runs, repo):
    result = runs.one(checks=["seq 1000; exit 3", "echo second"], requiresVerification=True)
    assert (result["status"], result["proof"]["checks"]) == ("rejected", "observed")
    assert "exited with 3" in result["reason"] and result["reason"].endswith("| 999\n| 1000")
    assert "\n500\n" in repo.read(result["log"]) and repo.read(result["log"]).endswith("second\n")


def test_checks_that_pass_are_the_verification(runs):
    modest = {"result": {"path": runs.task("glaze")["scratch"], "evidencePresent": True}}
    result = runs.one("echo two > src/a.txt", checks=["grep two src/a.txt"], requiresVerification=True, x_reply=modest)
    assert (result["status"], result["proof"]) == ("accepted", {"checks": "observed", "review": "none"})


def test_what_guard_has_not_seen_is_only_claimed(runs, repo):
    runs.plan(runs.task("glaze", requiresVerification=True, highStakes=True))
    assert "checks only claimed by the worker; review only claimed" in repo.guard(*runs.command).out
    assert runs.ledger()["glaze"]["proof"] == {"checks": "claimed", "review": "claimed"}


def test_checks_that_were_not_run_prove_nothing(runs):
    result = runs.one("echo two > docs/c.txt", owns=["src/"], checks=['touch "$OUT/ran"'], requiresVerification=True)
    assert result["proof"]["checks"] == "none" and not (runs.out / "ran").exists()


def test_what_a_check_leaves_behind_rejects_nothing(runs):
    runs.plan(*(runs.task(name, owns=[], checks=[f"echo {name} > report.xml"]) for name in ("first", "second")))
    report = runs.run()
    assert report["statuses"] == ["accepted", "accepted"] and "report.xml" in report["notes"][0]


def test_a_checks_change_to_a_tracked_file_is_its_tasks_edit(runs):
    runs.plan(
        runs.task("tidy", "echo new > src/new", owns=["src/"], checks=["echo formatted | tee src/a.txt src/new"]),
        runs.task("rude", owns=[], checks=["echo formatted > docs/c.txt"]),
    )
    report = runs.run()
    assert report["tidy"]["edits"] == ["src/a.txt", "src/new"]
    assert report["statuses"] == ["accepted", "rejected"] and "its checks edited docs/c.txt" in report["rude"]["reason"]


def test_a_stray_file_cannot_hide_behind_a_neighbours_check(runs):
    wait = 'touch "$OUT/checking"; until [ -e stray ]; do sleep 0.02; done'
    runs.plan(
        runs.task("careful", owns=[], checks=[wait]),
        runs.task("rude", "after checking; : > stray", owns=[]),
        maxConcurrency=2,
    )
    assert runs.run()["statuses"] == ["accepted", "rejected"]


@pytest.mark.parametrize("isolated", [False, True], ids=["shared", "isolated"])
def test_the_reviewer_gets_the_patch_and_the_rest_of_the_bound(runs, isolated):
    reads = 'grep +two "$PATCH" && grep found $SCRATCH'
    result = runs.one("echo two > src/a.txt", review=True, highStakes=True, x_review=reads, isolated=isolated)
    assert (result["status"], result["usage"], result["proof"]["review"]) == ("accepted", 14, "observed")
    assert runs.requests()[1]["limits"] == {"maxTotalTokens": 93}


REVIEWS = {
    "objects": ({"x_review": "false"}, "rejected", 14, "did not pass it: did glaze"),
    "edits": ({"x_review": "echo two > src/a.txt"}, "rejected", 14, "its reviewer edited src/a.txt"),
    "rewrites the evidence": ({"x_review": "echo fine > $SCRATCH"}, "rejected", 14, "its reviewer edited"),
    "gives no usage": ({"x_verdict": {"totalTokens": None}}, "failed", 100, "its review failed"),
    "passes the bound": ({"x_verdict": {"totalTokens": 94}}, "failed", 101, "above its bound"),
    "has nothing left": ({"x_reply": {"totalTokens": 100}}, "rejected", 100, "nothing is left"),
}


@pytest.mark.parametrize(("fields", "status", "usage", "said"), REVIEWS.values(), ids=REVIEWS)
def test_the_workers_own_review_does_not_count_when_the_reviewer(runs, fields, status, usage, said):
    result = runs.one(review=True, highStakes=True, **fields)
    assert (result["status"], result["usage"]) == (status, usage) and said in result["reason"]


def test_only_high_stakes_work_that_has_passed_the_rest_is_reviewed(runs):
    runs.plan(runs.task("plain"), runs.task("broken", highStakes=True, checks=["false"]))
    runs.run(review=True)
    assert [request["role"] for request in runs.requests()] == ["work", "work"]


@pytest.mark.parametrize(("do", "reply", "usage", "basis"), USAGE.values(), ids=USAGE)
def test_what_a_failed_call_is_charged(runs, do, reply, usage, basis):
    runs.plan(runs.task("glaze", do, x_reply=reply))
    report = runs.run()
    assert [report["glaze"][key] for key in ("status", "usage", "usageBasis")] == ["failed", usage, basis]
    assert report["breached"] == (usage > 100)


def test_a_failure_quotes_the_adapter_as_text_and_keeps_its_edits(runs, repo):
    do = r"echo two > src/a.txt; printf '\033[31mred\033[0m \033]0;title\007\n' >&2; false"
    runs.plan(runs.task("glaze", do, x_reply={"error": "over quota"}))
    report = repo.guard(*runs.command, code=1).out
    assert "exited with 1: over quota" in report and "| red " in report and "\x1b" not in report
    assert "+two" in repo.read(runs.ledger()["glaze"]["patch"])


def test_the_request(runs, repo):
    repo.save({".guard.yaml": "plans: {models: {claude: {economy: haiku}}}\n"})
    runs.plan(
        runs.task("last", synthesis=True, owns=[]),
        runs.task("good", owns=["src/"]),
        runs.task("bad", "false", owns=["docs/"], dependsOn=["good", "good"]),
    )
    runs.run()
    _, bad, last = runs.requests()
    assert (bad["othersOwn"], bad["plan"]) == (["src/"], {"name": "firing", "objective": None})
    assert bad["models"]["claude"] == {"economy": "haiku"}
    good = {"id": "good", "status": "accepted", "scratch": f"{runs.folder}/good.md", "summary": "did good"}
    assert bad["dependencies"] == [good]
    assert [each["status"] for each in last["dependencies"]] == ["accepted", "failed"]


def test_no_check_is_run_by_checking_or_showing_a_plan(runs, repo):
    runs.plan(runs.task("glaze", checks=['touch "$OUT/ran"']))
    repo.guard("check")
    repo.guard("plan", "show", PLAN)
    assert not (runs.out / "ran").exists()
