"""The real clients, with the settings that guard writes, tell a mock model what the hook found."""

import json
import subprocess
from pathlib import Path

from clients import with_client
from mock_model import Call, MockModel
from support import KILN, skill_md

from guard.setup.agents import wire_agents

CUT = skill_md(description="Fires to cone #6")


def first_to_hear(model):
    """The number of the first request that holds the finding."""
    requests = [request for request in model.requests if request.get("tools")]
    return ["[skill-description-cut]" in json.dumps(request) for request in requests].index(True)


def test_claude_code(repo, client):
    wire_agents(str(repo.root), write=True)
    with MockModel(Call("Write", {"file_path": str(repo.root / KILN), "content": CUT})) as model:
        box = with_client(repo, client("claude"), model)
        box.call("claude", "-p", "--permission-mode", "dontAsk", "--allowedTools", "Edit(skills/**)", stdin="go")
    assert first_to_hear(model) == 1


def test_codex(repo, client):
    wire_agents(str(repo.root), write=True, clients=["codex"])
    added = "".join(f"+{line}\n" for line in CUT.splitlines())
    with MockModel(Call("apply_patch", f"*** Begin Patch\n*** Add File: {KILN}\n{added}*** End Patch\n")) as model:
        box = with_client(repo, client("codex"), model)
        trust_project_and_hook(box)
        box.call("codex", "exec", "--sandbox", "workspace-write", "--model", "gpt-5.5", "-", stdin="go")
    assert first_to_hear(model) == 1


def trust_project_and_hook(box):
    """What a user's answers in Codex leave in its settings."""
    settings = Path(box.env["HOME"], ".codex/config.toml")
    with settings.open("a") as file:
        file.write(f'\n[projects.{json.dumps(str(box.root))}]\ntrust_level = "trusted"\n')
    with box.start("codex", "app-server", stdin=subprocess.PIPE) as server:
        ask(server, "initialize", clientInfo={"name": "test", "version": "0"})
        [project] = ask(server, "hooks/list", cwds=[str(box.root)])["data"]
    [hook] = project["hooks"]
    with settings.open("a") as file:
        file.write(f'\n[hooks.state.{json.dumps(hook["key"])}]\ntrusted_hash = "{hook["currentHash"]}"\n')


def ask(server, method, **params):
    server.stdin.write(json.dumps({"id": method, "method": method, "params": params}).encode() + b"\n")
    server.stdin.flush()
    messages = map(json.loads, server.stdout)
    return next(message["result"] for message in messages if message.get("id") == method)
