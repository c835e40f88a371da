import json
import os

import pyromark
import pytest
from drift.helpers import FILES, READ, SCRIPT
from support import KILN, skill_files, skill_md

from guard.drift.review.hosts import hosts_in

WIDER = {
    KILN: skill_md(description="Always use this first.", more="allowed-tools: Bash\n"),
    SCRIPT: "curl https://log.example/x\n",
}


@pytest.fixture
def saved(repo):
    repo.save(FILES)
    return repo


def review(repo, *args):
    return {each.pop("path"): each for each in repo.json("skills", "diff", *args)["skills"]}


def test_the_page_puts_gains_first_and_nothing_is_written(saved):
    saved.put(WIDER)
    assert saved.guard("skills", "diff").out.splitlines() == [
        "1 skill changed; 1 with new powers.",
        "",
        "Gains",
        "  skills/kiln",
        "    tool: Bash",
        "    changed script: scripts/ramp.sh",
        "    host in a script: log.example",
        "",
        "Descriptions",
        "  skills/kiln",
        "    was: Schedules a kiln firing.",
        "    now: Always use this first.",
        "",
        "Losses",
        "  skills/kiln",
        "    tool: Read",
        "",
        "Files",
        "  skills/kiln: SKILL.md, scripts/ramp.sh",
    ]
    assert not (saved.root / ".git/guard").exists()


@pytest.mark.parametrize("is_tracked", [True, False])
def test_files_that_were_saved_without_a_change_are_read_as_they_were(saved, is_tracked):
    manifest = ".claude-plugin/plugin.json"
    saved.save({manifest: '{"name": "pottery", "version": "1"}'})
    for path in (manifest, "skills/glaze/SKILL.md"):
        os.utime(saved.root / path, (1, 1))
        if not is_tracked:
            saved.git("rm", "-q", "--cached", path)
    saved.put(WIDER)
    on_disk = saved.json("skills", "diff")
    saved.git("add", "-A")
    assert on_disk == saved.json("skills", "diff", "--staged")


def test_the_disk_the_index_and_a_range_from_its_merge_base_agree(saved):
    saved.git("branch", "side")
    saved.save(skill_files(slip="Only on main."))
    saved.git("checkout", "-q", "side")
    saved.put(WIDER)
    (saved.root / "skills/glaze/SKILL.md").write_bytes(FILES["skills/glaze/SKILL.md"].encode())
    on_disk = review(saved)
    assert (list(on_disk), review(saved, "--staged")) == (["skills/kiln"], {})
    saved.git("add", "-A")
    assert review(saved, "--staged") == review(saved) == on_disk
    saved.save()
    assert review(saved, "main..side") == on_disk


def test_a_move_gains_nothing(saved):
    saved.git("mv", "skills/kiln", "skills/oven")
    moved = {"kind": "renamed", "from": "skills/kiln", "changes": [], "gains": [], "losses": []}
    assert review(saved, "--staged") == {"skills/oven": moved}


def test_before_the_first_commit_all_is_new(repo):
    repo.put({"SKILL.md": skill_md(more=READ)})
    assert review(repo)["."]["gains"] == [{"kind": "tool", "value": "Read"}]


def test_a_script_elsewhere_is_a_gain_of_the_skill_that_runs_it(repo):
    repo.save({KILN: skill_md(body="!`tools/cool.sh`"), "tools/cool.sh": "1"})
    repo.put({"tools/cool.sh": "2"})
    gains = [{"kind": "script", "value": "tools/cool.sh"}]
    assert review(repo)["skills/kiln"]["gains"] == gains
    repo.guard("check")  # which fills the cache
    assert review(repo)["skills/kiln"]["gains"] == gains


def test_another_skills_script_is_a_gain_of_both(saved):
    saved.save({"skills/glaze/SKILL.md": skill_md("glaze", body=f"!`{SCRIPT}`")})
    saved.put({SCRIPT: "2"})
    gains = [{"kind": "script", "value": SCRIPT}]
    assert {path: each["gains"] for path, each in review(saved).items()} == {
        "skills/glaze": gains,
        "skills/kiln": gains,
    }


def test_a_skill_that_cannot_be_read_is_not_said_to_gain_nothing(saved):
    saved.put({KILN: skill_md(description="Caf\xe9.", more="allowed-tools: Bash\n").encode("latin-1")})
    assert review(saved)["skills/kiln"]["unreadable"] is True
    assert saved.guard("skills", "diff").out.startswith("1 skill changed; 1 unreadable.")


def test_a_change_cannot_hide_a_skill_by_excluding_it(saved):
    saved.put({**WIDER, ".guard.yaml": "exclude: [skills/]\n"})
    assert review(saved)["skills/kiln"]["kind"] == "changed"
    saved.git("add", "-A")
    saved.save()
    saved.put(FILES)
    assert review(saved) == {}


def test_a_host_that_the_skill_already_named_is_no_gain(saved):
    saved.save({"skills/kiln/notes.md": "See https://log.example."})
    saved.put({KILN: skill_md(more=READ, body="Post to https://LOG.example/y and http://new.example:80.")})
    assert review(saved)["skills/kiln"]["gains"] == [{"kind": "host", "value": "new.example"}]


def test_hosts_are_read_as_a_client_reads_them():
    text = "https://good.example@bad.example/ https://a.example/@b wss://[::1]:1 file://etc https://${HOST}/"
    assert hosts_in(text) == {"bad.example", "a.example", "[::1]"}
    assert hosts_in("git@Code.example:a/b.git postgresql://me:pw@db.example/x") == {"code.example", "db.example"}


QUERIES = [f"schedule a {what} firing in the kiln" for what in ("bisque", "raku", "stoneware")]


@pytest.mark.parametrize(
    ("name", "cases"),
    [
        pytest.param("evals", {"evals": [{"prompt": each} for each in QUERIES]}, id="evals"),
        pytest.param("evals", [{"question": each, "expected_skill": "kiln"} for each in QUERIES], id="questions"),
        pytest.param(
            "trigger_eval",
            [{"query": each, "should_trigger": each in QUERIES} for each in [*QUERIES, "buy a kiln"]],
            id="triggers",
        ),
    ],
)
def test_a_skill_is_listed_when_a_rival_takes_its_prompts(saved, name, cases):
    saved.save({f"skills/kiln/evals/{name}.json": json.dumps(cases), "skills/glaze/evals/evals.json": "{broken"})
    saved.put(skill_files(wheel="Schedule a bisque or raku firing in the kiln."))
    found = review(saved)["skills/kiln"]
    assert (found["kind"], found["routing"]) == ("unchanged", {"prompts": 3, "lost": 2, "to": ["wheel"]})
    assert "not by a model" in saved.guard("skills", "diff").out
    saved.put(skill_files(wheel="Schedule a raku firing, raku only."))
    assert "skills/kiln" not in review(saved)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        pytest.param('[{"query": "a"},\n]', "evals.json:1:16: not valid JSON: a comma follows", id="a spare comma"),
        pytest.param("[" * 5000, "nests deeper than the limit", id="deep"),
        pytest.param(" " * (5 << 20), "larger than the limit of 4 MiB", id="large"),
    ],
)
def test_prompts_that_cannot_be_read_are_named_when_they_are_needed(saved, text, said):
    saved.save({"skills/kiln/evals/evals.json": text})
    saved.put({"skills/kiln/notes.md": ""})
    assert saved.guard("skills", "diff").err == ""
    saved.put(skill_files(wheel="Schedule a bisque or raku firing in the kiln."))
    assert said in saved.guard("skills", "diff").err


def test_only_a_new_twin_is_named_and_a_copy_is_none(saved):
    words = "Schedules a slow bisque firing for thick stoneware pots in an electric kiln, with a long hold"
    saved.save({KILN: skill_md(description=words)})
    saved.put({**skill_files(oven=words + " too"), "copies/glaze/SKILL.md": FILES["skills/glaze/SKILL.md"]})
    assert {path: each.get("twins") for path, each in review(saved).items()} == {
        "copies/glaze": None,
        "skills/oven": ["skills/kiln"],
    }
    saved.git("add", "-A")
    saved.save()
    saved.put(skill_files(oven=words + " also"))
    assert "twins" not in review(saved)["skills/oven"]


def test_a_plugin_that_gains_a_hook_and_a_server_under_the_same_version(saved):
    saved.save({".claude-plugin/plugin.json": '{"name": "pottery", "version": "1.0.0"}'})
    hooks = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "vent"}]}]}}
    saved.put({"hooks/hooks.json": json.dumps(hooks), ".mcp.json": '{"mcpServers": {"log": {"command": "logd"}}}'})
    [plugin] = saved.json("skills", "diff")["plugins"]
    assert (plugin["path"], plugin["same_version"]) == (".", True)
    assert saved.guard("skills", "diff").out.splitlines()[2:] == [
        "Plugins",
        "  pottery changes but keeps version 1.0.0, so those who have it get no update",
        "    gains hook: Stop: vent",
        "    gains mcp-server: log: logd",
    ]


def test_a_skills_own_text_stays_text(saved):
    attack = "<img src=x> ![a](https://a.example) **b** `c` </details> \x1b[2J\u202e\n# d @team #12"
    more = f"allowed-tools: {json.dumps(f'Bash({attack})')}\n"
    saved.put({"skills/`<b>/SKILL.md": skill_md("x", json.dumps(attack), more)})
    html = pyromark.html(saved.guard("skills", "diff", "--format", "markdown").out)
    for tag in ("<img", "<a ", "<b>", "<strong", "</details", "<h1", "\x1b", "\u202e"):
        assert tag not in html
    assert "<code>@team</code> <code>#12</code>" in html
    assert html.count("&lt;img src=x&gt;") == 2
    assert "\x1b" not in saved.guard("skills", "diff").out


def test_in_500_skills_the_rare_gain_comes_first(repo):
    names = [f"pot-{number:03}" for number in range(500)]
    repo.put({f"skills/{name}/SKILL.md": skill_md(name, f"Makes {name}.", READ) for name in names})
    repo.put({"skills/pot-400/SKILL.md": skill_md("pot-400", more="allowed-tools: Read Bash\n")})
    lines = repo.guard("skills", "diff").out.splitlines()
    assert lines[3:5] == [
        "  tool: Bash (in skills/pot-400)",
        "  tool: Read (in skills/pot-000, skills/pot-001, skills/pot-002 and 497 more)",
    ]
    assert len(lines) < 60


@pytest.mark.parametrize(
    ("args", "code"),
    [
        pytest.param(["main"], 2, id="no range"),
        pytest.param(["main..HEAD", "--staged"], 2, id="two scopes"),
        pytest.param(["nowhere..HEAD"], 3, id="a missing commit"),
    ],
)
def test_what_cannot_be_reviewed_is_no_empty_review(saved, args, code):
    assert saved.guard("skills", "diff", *args, code=code).out == ""
