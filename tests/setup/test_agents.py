import json

import pytest
from support import Symlink

from guard.core.errors import UsageError
from guard.setup.agents import wire_agents

CLAUDE = ".claude/settings.json"
CODEX = ".codex/hooks.json"
OURS = {"matcher": "Write|Edit|MultiEdit", "hooks": [{"type": "command", "command": "guard hook edit"}]}


def wire(folder, write=True, clients=()):
    return wire_agents(str(folder.root), write, clients)


@pytest.mark.parametrize(
    ("signs", "clients", "written"),
    [
        pytest.param([], [], [CLAUDE], id="no sign"),
        pytest.param(["AGENTS.md"], [], [CODEX], id="Codex"),
        pytest.param(["CLAUDE.md", ".agents/skills/a"], [], [CLAUDE, CODEX], id="both"),
        pytest.param([], ["codex", "gemini"], [CODEX], id="named in the config"),
    ],
)
def test_the_clients_that_the_repository_uses_are_wired(folder, signs, clients, written):
    folder.put(dict.fromkeys(signs, ""))
    assert wire(folder, clients=clients).is_done
    assert [name for name in (CLAUDE, CODEX) if (folder.root / name).exists()] == written


def test_without_write_the_settings_are_only_printed(folder):
    wiring = wire(folder, write=False)
    assert not wiring.is_done and not (folder.root / ".claude").exists()
    printed, _ = json.JSONDecoder().raw_decode("\n".join(wiring.lines[1:]))
    assert printed == {"hooks": {"PostToolUse": [OURS]}}


@pytest.mark.parametrize(
    "before",
    [
        pytest.param("{}", id="empty"),
        pytest.param('{"model": "café", "n": 1.10, "big": 1e999}', id="one line"),
        pytest.param('\ufeff{\r\n\t"hooks": {\r\n\t\t"Stop": []\r\n\t}\r\n}\r\n', id="BOM, CRLF and tabs"),
        pytest.param('{\n    "hooks": {"PostToolUse": [ ]},\n    "z": 1\n}\n', id="an empty list"),
        pytest.param('{"hooks": {"PostToolUse": [{"hooks": [{"command": "fmt"}]}]}}', id="another hook"),
    ],
)
def test_merging_only_adds_text_and_only_once(folder, before):
    folder.put({CLAUDE: before})
    wire(folder)
    after = folder.read(CLAUDE)
    rest = iter(after)
    assert all(char in rest for char in before)
    expected = json.loads(before.removeprefix("\ufeff"))
    expected.setdefault("hooks", {}).setdefault("PostToolUse", []).append(OURS)
    assert json.loads(after.removeprefix("\ufeff")) == expected
    assert after.count("\r\n") in (0, after.count("\n"))
    assert wire(folder).is_done and wire(folder, write=False).is_done
    assert folder.read(CLAUDE) == after


def test_a_tidy_file_stays_tidy(folder):
    settings = {"hooks": {"PostToolUse": [{"hooks": []}]}, "model": "ours"}
    folder.put({CLAUDE: json.dumps(settings, indent=4)})
    wire(folder)
    settings["hooks"]["PostToolUse"].append(OURS)
    assert folder.read(CLAUDE) == json.dumps(settings, indent=4)


@pytest.mark.parametrize(
    ("matcher", "command", "is_wired"),
    [
        pytest.param("Edit|Write", '"$HOME/bin/guard" hook edit', True, id="by a path"),
        pytest.param("*", "python -m guard hook edit", True, id="for every tool"),
        pytest.param("Write", "guard hook edit", False, id="for one tool only"),
        pytest.param("Edit|Write", "other-guard hook edit", False, id="another program"),
    ],
)
def test_a_hook_that_is_there_counts_only_if_it_calls_guard_after_every_edit(folder, matcher, command, is_wired):
    entry = {"matcher": matcher, "hooks": [{"type": "command", "command": command}]}
    folder.put({CLAUDE: json.dumps({"hooks": {"PostToolUse": [entry]}})})
    assert wire(folder, write=False).is_done == is_wired


def test_a_file_named_like_a_clients_folder_is_no_sign_of_it_and_is_left_alone(folder):
    folder.put({".codex": ""})
    assert wire(folder).is_done and (folder.root / CLAUDE).exists()
    with pytest.raises(UsageError, match=r"\.codex is a file"):
        wire(folder, clients=["codex"])


def test_a_hook_in_codexs_config_is_not_added_twice(folder):
    folder.put({".codex/config.toml": '[[hooks.PostToolUse.hooks]]\ncommand = "uv run guard hook edit"\n'})
    assert wire(folder, write=False).is_done


@pytest.mark.parametrize(
    "broken",
    ['{"a": 1,}', "// ours\n{}", "[]", '{"hooks": []}', '{"hooks": {"PostToolUse": {}}}', b"\xff\xfe{\0}\0"],
    ids=["a spare comma", "a comment", "a list", "hooks as a list", "an event as a mapping", "UTF-16"],
)
def test_settings_that_cannot_be_merged_are_named_and_nothing_is_written(folder, broken):
    folder.put({"CLAUDE.md": "", CODEX: broken})
    before = (folder.root / CODEX).read_bytes()
    with pytest.raises(UsageError, match=r"^\.codex/hooks\.json:1:\d+: "):
        wire(folder)
    assert (folder.root / CODEX).read_bytes() == before and not (folder.root / CLAUDE).exists()


def test_a_link_is_kept_and_never_followed_out_of_the_repository(folder):
    folder.put({"shared.json": "{}", CLAUDE: Symlink("../shared.json")})
    wire(folder)
    assert (folder.root / CLAUDE).is_symlink() and "guard hook edit" in folder.read("shared.json")
    folder.put({"../mine.json": "{}", CLAUDE: Symlink("../../mine.json")})
    with pytest.raises(UsageError, match="leads out"):
        wire(folder)
    assert folder.read("../mine.json") == "{}"
