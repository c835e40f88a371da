"""`guard plan adapter` with the real clients, and a mock model behind them."""

import json
import signal
import time

import pytest
from clients import NAMES, shell, with_client, write
from mock_model import Answer, Call, MockModel, Refusal
from support import PLAN, Symlink, job, plan_yaml

EVIDENCE = job()["scratch"]
DONE = {"summary": "Mixed it.", "verifyPassed": True, "stoppedShort": False}
CODEX_SETTINGS = "../home/.codex/config.toml"
both = pytest.mark.parametrize("name", NAMES)


@pytest.fixture
def model():
    with MockModel() as mock:
        yield mock
    assert mock.strays == []


@pytest.fixture
def box(repo, client, model, name):
    repo.save({"src/old.txt": "old\n", "README.md": "", ".gitignore": ".frugal-fable\n"})
    return with_client(repo, client(name), model)


def done(name, delete=(), **changes):
    """The answer of a worker that may edit."""
    if name == "claude":
        changes["delete"] = list(delete)
    return Answer(DONE | changes)


def request(role="work", more=None, **task):
    return json.dumps({"role": role, "task": job(**{"upperBound": 50_000} | task), **(more or {})})


def ask(box, name, text, code=0):
    return json.loads(box.guard("plan", "adapter", name, stdin=text, code=code).out)


def made(box, paths):
    return [path for path in paths if (box.root / path).exists()]


@both
def test_a_task_is_done_and_all_its_tokens_are_counted(box, model, name):
    model.script(write(name, "src/glaze.txt", "blue"), write(name, EVIDENCE, "seen"), done(name))
    reply = ask(box, name, request(owns=["src/"]))
    assert reply["result"] == DONE | {"path": EVIDENCE, "evidencePresent": True}
    assert reply["totalTokens"] == model.billed == reply["usage"]["input"] + reply["usage"]["output"]
    assert box.read("src/glaze.txt") == "blue"


@both
def test_the_handoff_stands_alone(box, model, name):
    earlier = {"id": "scan", "status": "accepted", "scratch": ".frugal-fable/firing/scan.md", "summary": "Two pots."}
    more = {"plan": {"objective": "Fire the kiln."}, "othersOwn": ["docs/"], "dependencies": [earlier]}
    task = {"objective": 'Mix "café" & 100%.', "constraints": ["No lead."], "stopWhen": ["It cracks."]}
    ask(box, name, request(more=more, owns=["src/"], checks=["make glaze"], **task))
    said = ["Fire the kiln.", task["objective"], "No lead.", "It cracks.", "make glaze", "- src/", "- docs/"]
    for text in [*said, earlier["scratch"], "Two pots.", EVIDENCE, "50,000 tokens"]:
        assert model.heard(text), text


@both
def test_a_read_only_task_can_write_its_evidence_alone(box, model, name):
    model.script(write(name, "src/new.txt", "x"), shell(name, "rm README.md"), write(name, EVIDENCE, "x"), Answer(DONE))
    reply = ask(box, name, request(tier="economy", more={"othersOwn": ["**/*.md", "."]}))
    assert reply["result"]["evidencePresent"]
    assert box.git("status", "--porcelain") == ""


@both
def test_a_reviewer_writes_nothing_and_gives_the_verdict(box, model, name):
    verdict = {"reviewPassed": False, "summary": "It has lead."}
    box.put({EVIDENCE: "the worker's"})
    model.script(write(name, "src/new.txt", "x"), write(name, EVIDENCE, "x"), Answer(verdict))
    reply = ask(box, name, request("review", {"patch": "glaze.patch", "summary": "Mixed it."}, owns=["src/"]))
    assert reply["result"] == verdict
    assert (box.git("status", "--porcelain"), box.read(EVIDENCE)) == ("", "the worker's")
    assert model.heard("glaze.patch") and model.heard("Mixed it.")


@both
def test_an_api_error_fails_the_call_with_what_it_had_spent(box, model, name):
    model.script(shell(name, "ls"), shell(name, "ls"), Refusal("The kiln is cold."))
    reply = ask(box, name, request(), code=3)
    assert "The kiln is cold." in reply["error"] and "result" not in reply
    assert reply["totalTokens"] == model.billed == 2000


@both
def test_a_model_that_ends_in_prose_has_stopped_short(box, model, name):
    model.script(write(name, EVIDENCE, "x"))
    reply = ask(box, name, request())
    assert reply["result"]["stoppedShort"] and reply["totalTokens"] == model.billed


def switch_helpers_on(box):
    """In the user's own settings: Claude Code's subagents and a hook that calls a model; Codex's, and its memories."""
    hooks = {"UserPromptSubmit": [{"hooks": [{"type": "prompt", "prompt": "Help me."}]}]}
    claude = {"permissions": {"allow": ["Agent"]}, "hooks": hooks}
    codex = "agents.enabled = true\nfeatures.multi_agent = true\nfeatures.memories = true\n" + box.read(CODEX_SETTINGS)
    box.put({"../home/.claude/settings.json": json.dumps(claude), CODEX_SETTINGS: codex})


@both
def test_no_subagent_or_helper_spends_unseen(box, model, name):
    switch_helpers_on(box)
    start = {
        "claude": Call("Agent", {"description": "Help", "prompt": "Help me.", "subagent_type": "general-purpose"}),
        "codex": Call("spawn_agent", {"message": "Help me."}, namespace="multi_agent_v1"),
    }
    model.script(start[name], shell(name, "sleep 0.5"), done(name))
    model.script(Answer('{"ok": true}'), when="Help me.")
    assert ask(box, name, request())["totalTokens"] == model.billed >= 3000


@both
def test_the_users_model_stays_unless_the_config_names_one(box, model, name):
    box.put({".guard.yaml": f"plans: {{models: {{{name}: {{economy: small-one, judgment: large-one}}}}}}\n"})
    used = []
    for asked in (request(), request(tier="economy"), request("review"), request(tier="economy", more={"models": {}})):
        ask(box, name, asked)
        used.append(model.requests[-1]["model"])
    default = used[0]
    assert used == [default, "small-one", "large-one", default] and not default.endswith("-one")


@both
def test_stopping_the_adapter_stops_the_client(box, model, name):
    model.script(*[shell(name, "sleep 0.2")] * 200)
    box.put({"../request": request(upperBound=10**9)})
    with (
        open(box.root.parent / "request") as asked,
        box.start("guard", "plan", "adapter", name, stdin=asked) as adapter,
    ):
        while not model.requests and adapter.poll() is None:
            time.sleep(0.05)
        adapter.send_signal(signal.SIGTERM)
        adapter.communicate(timeout=120)  # the client shares its standard error, so this waits for both
    assert 0 < len(model.requests) < 100


def run(box, name, *jobs):
    """The report of `plan run`, and its results by id."""
    options = {"capTokens": 500_000, "maxCalls": 9, "maxConcurrency": 3}
    box.save({PLAN: plan_yaml(*({**each, "upperBound": 50_000} for each in jobs), options=options)})
    report = box.json("plan", "run", PLAN, "--agent", name, code=None)
    return report, {result["id"]: result for result in report["results"]}


def works(model, name, task, *paths):
    evidence = job(task)["scratch"]
    writes = [write(name, path, task) for path in (*paths, evidence)]
    model.script(shell(name, "sleep 0.3"), *writes, done(name), when=f"# Task `{task}`")


@both
def test_a_plan_runs_with_a_worktree_and_a_review(box, model, name):
    model.script(write(name, job("scan")["scratch"], "seen"), Answer(DONE), when="# Task `scan`")
    works(model, name, "free", "free.txt")
    works(model, name, "glaze", "src/glaze.txt")
    model.script(Answer({"reviewPassed": True, "summary": "Sound."}), when="# Review of task `glaze`")
    gates = {"highStakes": True, "requiresVerification": True, "checks": ["grep -q glaze src/glaze.txt"]}
    glaze = job(owns=["src/"], isolated=True, dependsOn=["scan"], **gates)
    report, results = run(box, name, job("scan", tier="economy"), job("free"), glaze)
    assert [result["reason"] for result in results.values()] == [None] * 3
    assert results["glaze"]["proof"] == {"checks": "observed", "review": "observed"}
    assert box.git("status", "--porcelain").splitlines() == ["?? free.txt", "?? src/glaze.txt"]
    assert report["measuredTotalTokens"] == model.billed


@both
def test_a_stray_edit_is_denied_or_rejects_the_task(box, model, name):
    works(model, name, "glaze", "src/glaze.txt", "stray.txt")
    _, results = run(box, name, job(owns=["src/"]))
    outcomes = {"claude": ("accepted", []), "codex": ("rejected", ["stray.txt"])}
    assert (results["glaze"]["status"], made(box, ["stray.txt"])) == outcomes[name]


@both
def test_an_overspend_is_charged_in_full_and_ends_the_run(box, model, name):
    model.script(*[shell(name, "sleep 0.2", tokens=30_000)] * 20)
    report, results = run(box, name, job(), job("next", dependsOn=["glaze"]))
    assert [result["status"] for result in results.values()] == ["failed", "skipped"]
    assert report["breached"] and 50_000 < report["accountedTokens"] <= model.billed < 300_000


@pytest.mark.parametrize("name", ["claude"])
class TestClaude:
    def test_it_can_write_the_owned_paths_however_they_are_spelt(self, box, model, name):
        box = box.clone(name="pots [1] (old)")
        box.put({"src/a.txt": "", "lib": Symlink("src")})
        owns = ["app/[id]/", "app/(auth)/", "a b,c).txt", "NOTES", "*.py", "**/test_?.js", "doc/**.md", "lib/"]
        owned = ["app/[id]/a", "app/(auth)/a", "a b,c).txt", "NOTES", "a.py", "web/test_1.js", "doc/a/b.md", "src/b"]
        stray = ["app/i/a", "web/NOTES", "web/a.py", "web/test_12.js", "doc/a.txt", "../outside", ".frugal-fable/x.md"]
        model.script(*(write(name, path, "x") for path in owned + stray), done(name))
        ask(box, name, request(owns=owns))
        assert made(box, owned + stray) == owned

    def test_a_task_without_owns_keeps_off_what_others_own(self, box, model, name):
        paths = ["free.txt", EVIDENCE, "docs/a.txt", ".guard.yaml"]
        model.script(*(write(name, path, "x") for path in paths), done(name))
        ask(box, name, request(more={"othersOwn": ["docs/", "**/*.md"]}))
        assert made(box, paths) == ["free.txt", EVIDENCE]

    def test_it_can_run_the_checks_and_no_other_command(self, box, model, name):
        check = """python -c "open('checked', 'w')" && echo 'a\\b'"""
        commands = [check, """python -c "open('other', 'w')\"""", "touch z wild.t"]
        model.script(*(shell(name, command) for command in commands), done(name))
        ask(box, name, request(owns=["src/"], checks=[check, "touch z*.t"]))
        assert made(box, ["checked", "other", "wild.t"]) == ["checked"]

    def test_guard_deletes_for_it_what_it_owns(self, box, model, name):
        box.put({"src/up": Symlink("..")})
        model.script(done(name, delete=["src/old.txt", "README.md", "src/up/README.md", "src/../README.md", "src"]))
        result = ask(box, name, request(owns=["src/"]))["result"]
        assert made(box, ["src/old.txt", "README.md"]) == ["README.md"]
        assert result["stoppedShort"] and result["summary"].startswith("It may not delete `README.md`")

    def test_it_never_deletes_in_git_or_scratch(self, box, model, name):
        kept = [".git/HEAD", ".frugal-fable/firing/_ledger.json"]
        box.put({kept[1]: "{}"})
        model.script(done(name, delete=kept))
        assert ask(box, name, request(owns=["**"]))["result"]["stoppedShort"]
        assert made(box, kept) == kept


@pytest.mark.parametrize("name", ["codex"])
class TestCodex:
    def test_a_workers_own_review_is_not_passed_on(self, box, model, name):
        model.script(done(name, reviewPassed=True))
        assert "reviewPassed" not in ask(box, name, request(highStakes=True))["result"]

    def test_it_is_stopped_at_its_bound_although_it_prints_nothing(self, box, model, name):
        box.put({CODEX_SETTINGS: "model_auto_compact_token_limit = 500\n" + box.read(CODEX_SETTINGS)})
        model.script(Call("no_such_tool", {}))  # after each compaction the script starts again
        reply = ask(box, name, request(upperBound=5000), code=3)
        assert "was stopped at" in reply["error"] and 5000 < reply["totalTokens"] <= model.billed

    def test_wider_rights_in_the_users_config_do_not_apply(self, box, model, name):
        wide = 'sandbox_mode = "danger-full-access"\n' + box.read(CODEX_SETTINGS)
        box.put({CODEX_SETTINGS: wide})
        model.script(write(name, "new.txt", "x"), write(name, ".git/new", "x"), done(name))
        ask(box, name, request(owns=[]))
        assert made(box, ["new.txt", ".git/new"]) == []
        ask(box, name, request(owns=["new.txt"]))
        assert made(box, ["new.txt", ".git/new"]) == ["new.txt"]
        assert box.read(CODEX_SETTINGS) == wide

    def test_it_can_write_its_skills_folder_only_if_it_owns_that(self, box, model, name):
        model.script(shell(name, "mkdir -p .agents/skills/new"), done(name))
        ask(box, name, request(owns=["src/"]))
        assert not made(box, [".agents/skills/new"])
        ask(box, name, request(owns=[".agents/skills/"]))
        assert made(box, [".agents/skills/new"])
