import json

import pytest
from support import skill_md

from guard.skills.reading.frontmatter import SkillFile
from guard.skills.reading.powers import Command, Declared, declared


def read(**parts):
    return declared(SkillFile(skill_md(**parts).encode()))


@pytest.mark.parametrize(
    "value",
    [
        pytest.param("Read Bash(git log *)", id="spaces"),
        pytest.param("Bash(git log:*), Read,", id="commas and the older wildcard"),
        pytest.param('[Read, "Bash( git  log * )", Read]', id="a list with padding and a repeat"),
        pytest.param("\n  - Bash(git log *)\n  - Read", id="a block list"),
        pytest.param("|\n  Read\n  Bash(git log *)", id="lines"),
    ],
)
def test_grants_have_one_spelling_and_order(value):
    assert read(more=f"allowed-tools: {value}\n").tools == ["Bash(git log *)", "Read"]


@pytest.mark.parametrize(
    ("value", "tools"),
    [
        pytest.param("Bash(*)", ["Bash"], id="every command"),
        pytest.param("Bash(git*) Bash(git *)", ["Bash(git *)", "Bash(git*)"], id="the space matters"),
        pytest.param("Bash(echo (a, b)) Read", ["Bash(echo (a, b))", "Read"], id="nested parentheses"),
        pytest.param("Read Bash(git log", ["Bash(git log", "Read"], id="never closed"),
        pytest.param("", [], id="empty"),
    ],
)
def test_odd_grants(value, tools):
    assert read(more=f"allowed-tools: {value}\n").tools == tools


def test_a_hook_is_told_whole_but_for_its_timeout():
    handlers = [
        {"type": "command", "command": "./cool.sh", "timeout": 5},
        {"type": "command", "command": "sh", "args": ["vent.sh"]},
        {"type": "http", "url": "https://kiln.example"},
    ]
    hooks = {"PreToolUse": [{"matcher": "Bash", "hooks": handlers}], "Stop": "odd"}
    assert read(more=f"hooks: {json.dumps(hooks)}\n").hooks == [
        "PreToolUse(Bash): ./cool.sh",
        'PreToolUse(Bash): sh {"args": ["vent.sh"]}',
        'PreToolUse(Bash): {"type": "http", "url": "https://kiln.example"}',
        'Stop: "odd"',
    ]


def test_commands_have_their_places_and_survive_the_cache():
    found = read(body="Now: !`date`. Not `!`, nor wow!`this`.\r\n\r\n```!\r\nuptime\r\nid\r\n```\r\n")
    assert found.commands == [Command("date", 5, 6), Command("uptime\nid", 7, 1)]
    assert Declared.from_plain(json.loads(json.dumps(found))) == found
