"""The settings that docs/search.md shows work in the real clients."""

import json
from pathlib import Path

import pytest
from clients import shell, with_client
from manual import blocks
from mock_model import Answer, Call, MockModel
from support import KILN, PROJECT, skill_md

BODY = "Watch the pyrometer."


@pytest.fixture
def library(repo):
    repo.save({KILN: skill_md(body=BODY)})
    repo.guard("skills", "index")
    return repo


def snippet(language, word):
    [block] = [block for block in blocks(language, [PROJECT / "docs/search.md"]) if word in block]
    return block


def test_mcp_in_claude_code(library, client):
    library.put({".mcp.json": snippet("json", "mcpServers")})
    with MockModel(Call("mcp__guard__skill_fetch", {"skill_id": "kiln"})) as model:
        box = with_client(library, client("claude"), model)
        box.call("claude", "-p", "--permission-mode", "dontAsk", "--allowedTools", "mcp__guard", stdin="go")
    assert model.heard(BODY)


def test_mcp_in_codex_also_gets_past_a_stale_skill(library, client):
    library.put({".codex/config.toml": snippet("toml", "mcp_servers"), KILN: skill_md(body="Changed.")})
    fetch = Call("skill_fetch", {"skill_id": "kiln"}, namespace="mcp__guard")
    with MockModel(fetch, Call("skill_index", {}, namespace="mcp__guard"), fetch) as model:
        box = with_client(library, client("codex"), model)
        with Path(box.env["HOME"], ".codex/config.toml").open("a") as file:
            file.write(f'\n[projects.{json.dumps(str(box.root))}]\ntrust_level = "trusted"\n')
        box.call("codex", "exec", "-", stdin="go")
    assert model.heard("call skill_index") and model.heard("Changed.")


def test_a_stale_skill_is_no_dead_end_in_codexs_sandbox(library, client, tmp_path):
    library.put({KILN: skill_md(body="Changed.")})
    fetch = shell("codex", "guard skills fetch kiln")
    with MockModel(fetch, shell("codex", "guard skills index"), fetch) as model:
        box = with_client(library, client("codex"), model)
        box.env["TMPDIR"] = str(tmp_path / "home/run")
        box.call("codex", "exec", "--sandbox", "workspace-write", "-c", "allow_login_shell=false", "-", stdin="go")
    assert model.heard("is STALE") and model.heard("stands in") and model.heard("Changed.")


def test_the_prompt_hooks_in_claude_code(library, client):
    library.put({".claude/settings.json": snippet("json", "UserPromptSubmit")})
    with MockModel(Answer("I followed the kiln skill.")) as model:
        with_client(library, client("claude"), model).call("claude", "-p", stdin="Schedule the next firing")
    assert model.heard("- kiln: Schedules a kiln firing.")
    assert library.json("skills", "stats")["events"]["USED"] == 1
