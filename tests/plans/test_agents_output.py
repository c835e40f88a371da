"""What `guard plan adapter` makes of a client's output. A script stands in for the client, to print what no test
could make a real one print."""

import json
import os
import sys

import pytest
from support import job

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-in is started by its `#!` line")

DONE = {"summary": "Mixed it.", "verifyPassed": True, "stoppedShort": False}
SPENT = {"inputTokens": 1, "outputTokens": 20, "cacheReadInputTokens": 300, "cacheCreationInputTokens": 4000}
RESULT = {
    "type": "result",
    "subtype": "success",
    "structured_output": DONE,
    "usage": {"input_tokens": 1},
    "modelUsage": {"main": SPENT, "subagent": SPENT},
}
STEP = {"type": "assistant", "message": {"usage": {"input_tokens": 6000}}}
MESSAGE = {"type": "item.completed", "item": {"type": "agent_message", "text": json.dumps(DONE)}}
NOTICE = {"type": "item.completed", "item": {"type": "error", "message": "No metadata for this model."}}
COMPLETED = {"type": "turn.completed", "usage": {"input_tokens": 8600, "cached_input_tokens": 600, "output_tokens": 42}}
WAIT_FOR_THE_ADAPTER = "import os, time\nwhile os.path.exists(folder): time.sleep(0.05)"


def lines(*events):
    return "".join(json.dumps(event) + "\n" for event in events)


def ask(repo, name, output, then="", code=0, **request):
    """`then` is Python for the stand-in to run afterwards. Its `folder` lasts as long as the call."""
    program = repo.root.parent / "bin" / name
    script = [
        "#!/usr/bin/env python",
        "import os, sys",
        "folder = next(os.path.dirname(word) for word in sys.argv if word.endswith('.json'))",
        f"print({output!r}, end='', flush=True)",
        then,
    ]
    repo.put({program: "\n".join(script)})
    program.chmod(0o755)
    repo.env["PATH"] = os.pathsep.join([str(program.parent), repo.env["PATH"]])
    asked = json.dumps({"task": job(upperBound=10_000, owns=["src/"]), **request})
    return json.loads(repo.guard("plan", "adapter", name, stdin=asked, code=code).out or "null")


UNDERSTOOD = {
    "a plain result": ("claude", json.dumps(RESULT), ""),
    "a result over several lines": ("claude", json.dumps(RESULT, indent=2), ""),
    "a list of events": ("claude", json.dumps([{"type": "system"}, RESULT]), ""),
    "a wrapper's greeting": ("claude", "Welcome.\r\n" + lines(RESULT), ""),
    "a child that holds the output open": (
        "claude",
        lines(RESULT),
        f"if os.fork(): sys.exit()\n{WAIT_FOR_THE_ADAPTER}",
    ),
    "a notice": ("codex", lines(NOTICE, MESSAGE, COMPLETED), ""),
    "a reply in the file alone": (
        "codex",
        lines(COMPLETED),
        f"open(sys.argv[sys.argv.index('-o') + 1], 'w').write({json.dumps(DONE)!r})",
    ),
}


@pytest.mark.parametrize("case", UNDERSTOOD)
def test_the_reply_and_the_tokens_of_every_model_are_found(repo, case):
    reply = ask(repo, *UNDERSTOOD[case])
    assert (reply["totalTokens"], reply["usage"]["cached"]) == (8642, 600)
    assert reply["result"].items() >= DONE.items()


FAILURES = {
    "an error under the name of success": ("claude", [RESULT | {"is_error": True, "result": "No."}], 8642, "No."),
    "a budget stop": ("claude", [RESULT | {"is_error": True, "subtype": "error_budget"}], 8642, "error_budget"),
    "no usage by model": ("claude", [RESULT | {"modelUsage": None}], 0, "without `modelUsage`"),
    "a count as text": ("claude", [RESULT | {"modelUsage": {"main": {"inputTokens": "9"}}}], 0, "does not know"),
    "steps past the bound": ("claude", [STEP, STEP], 12_000, "was stopped at"),
    "a failed turn": ("codex", [MESSAGE, {"type": "turn.failed", "error": {"message": "No."}}], 0, "No."),
    "a turn without usage": ("codex", [MESSAGE, {"type": "turn.completed"}], 0, "without `usage`"),
    "a subagent": ("codex", [{"type": "item.started", "item": {"type": "collab_tool_call"}}], 0, "subagent"),
}


@pytest.mark.parametrize("case", FAILURES)
def test_a_failure_ends_the_call_with_its_cause_and_what_it_spent(repo, case):
    name, events, total, cause = FAILURES[case]
    reply = ask(repo, name, lines(*events), WAIT_FOR_THE_ADAPTER, code=3)
    assert cause in reply["error"] and "result" not in reply
    assert reply["totalTokens"] == total


def test_a_client_that_refuses_its_options_has_failed(repo):
    assert ask(repo, "codex", "", "sys.exit(2)", code=3)["error"] == "codex exited with 2 and no result"


def test_a_file_name_that_cannot_exist_is_not_deleted(repo):
    result = RESULT | {"structured_output": DONE | {"delete": ["src\0/a"]}}
    assert ask(repo, "claude", lines(result))["result"]["stoppedShort"]


def test_a_models_name_cannot_be_an_option(repo):
    assert ask(repo, "claude", lines(RESULT), code=2, models={"claude": {"construction": "--verbose"}}) is None
