"""Each rule of the plugins guard, beside the sound inputs that look like its fault."""

import json

import pytest
from plugins.samples import (
    AGENT,
    CODEX_MANIFEST,
    HOOKS,
    MANIFEST,
    MARKETPLACE,
    ROOT,
    agent,
    as_json,
    entry,
    events,
    hook,
    marketplace,
    moved,
    plugin,
    verdicts,
)
from support import KILN, Symlink, skill_md

DEEP = {"skills/wheel/trim/SKILL.md": skill_md("trim")}
MISPLACED = {".claude-plugin/skills/a/SKILL.md": skill_md("a")}
EXAMPLES = "Feeds the fire.\n<example>\nuser: more wood\n</example>"

SOUND = {
    "skills as a text, and an unknown key": plugin(skills="./skills/", glaze="blue"),
    "skills as a dot": plugin(skills="."),
    "skills in a folder that waits for them": plugin(skills="./more") | {"more/.gitkeep": ""},
    "skills through a link": plugin(skills="./more") | {"more": Symlink("skills")},
    "commands as a mapping": plugin(commands={"a": {"source": "./a.md"}, "b": {"content": "Hi"}}) | {"a.md": "Hi"},
    "a bundle of servers at an address": plugin(mcpServers="https://example.com/kiln.mcpb"),
    "a deep skill that is listed": plugin(skills=["./skills/wheel/trim"]) | DEEP,
    "a deep skill whose group is listed": plugin(skills=["./skills/wheel"]) | DEEP,
    "a deep skill that another entry lists": marketplace(entry(), entry(name="b", skills="./skills/wheel")) | DEEP,
    "a skill inside a skill": plugin() | {"skills/kiln/examples/a/SKILL.md": skill_md("a")},
    "a deep skill for Codex alone": {CODEX_MANIFEST: "{}"} | DEEP,
    "the folder that Codex takes anyway": {CODEX_MANIFEST: as_json({"skills": "skills"}), KILN: skill_md()},
    "no skills for Codex to lose": {CODEX_MANIFEST: as_json({"skills": "./skills/"})},
    "a remote source": marketplace(entry(source={"source": "github", "repo": "a/b"}, skills=["./x"])),
    "a bare source under pluginRoot": marketplace(entry(source="p"), metadata={"pluginRoot": "./all"})
    | moved(plugin(), "all/p"),
    "a source with ./ beside pluginRoot": marketplace(entry(), metadata={"pluginRoot": "./all"}),
    "an entry that is not strict and lists nothing": marketplace(entry(strict=False)) | plugin(),
    "a hook's script given to a shell": hook(f'bash "{ROOT}/a b.sh"') | {"a b.sh": ""},
    "a hook that tests for its script": hook(f"[ -x {ROOT}/a.sh ] && {ROOT}/a.sh"),
    "a hooks file outside any plugin": {HOOKS: "{,}"},
    "an agent with a colon and a byte-order mark": {AGENT: "\ufeff" + agent("Use when: cold")},
    "an agent that Claude Code mends for itself": {AGENT: agent(more='user: "Cold" assistant: <done>\n')},
    "an agent with both kinds of tools": {AGENT: agent(more="tools: Read\nallowed-tools: Read\n")},
    "a README among agents": {".claude/agents/README.md": "# Ours\n"},
    "a plugin's agent without a name": plugin() | {"agents/a.md": "---\ndescription: Stokes.\n---\n"},
    "an agent that the manifest's list replaces": plugin(agents=[]) | {"agents/a.md": agent(EXAMPLES)},
    "agents of another program": {"docs/agents/a.md": agent(EXAMPLES)},
    "a command without frontmatter": {".claude/commands/a.md": "Fire.\n"},
    "a command that shows frontmatter": {".claude/commands/a.md": "Write:\n```\n" + skill_md() + "```\n"},
    "a command with two hints": {".claude/commands/a.md": "---\nargument-hint: [a] [b]\n---\n"},
    "an excluded plugin": {".guard.yaml": "exclude: [old/]\n", f"old/{MANIFEST}": "{"},
    "a plugin in scratch": {f".frugal-fable/{MANIFEST}": "{"},
}

FAULTY = {
    "error plugin-json": {
        "a manifest": {MANIFEST: "{'name': 1}"},
        "a manifest that may list a deep skill": {MANIFEST: "{"} | DEEP,
        "a manifest for Codex": {CODEX_MANIFEST: ""},
        "a marketplace in UTF-16": {MARKETPLACE: "{}".encode("utf-16")},
        "a hooks file": plugin() | {HOOKS: "{"},
        "a listed hooks file": plugin(hooks="./h.json") | {"h.json": "{"},
        "a dangling link": {MANIFEST: Symlink("gone.json")},
        "past the limit": {MANIFEST: " " * (5 << 20)},
    },
    "error plugin-bom": {
        "a manifest": {MANIFEST: "\ufeff" + plugin()[MANIFEST]},
        "a marketplace": {MARKETPLACE: "\ufeff" + marketplace()[MARKETPLACE]},
        "a hooks file": plugin() | {HOOKS: '\ufeff{"hooks": {}}'},
    },
    "warning plugin-bom": {
        "without Codex": {MANIFEST: '\ufeff{"name": "a"}', ".guard.yaml": "skills: {clients: [claude-code]}"},
        "Codex has its own manifest": {MANIFEST: '\ufeff{"name": "a"}', CODEX_MANIFEST: "{}"},
    },
    "error plugin-field": {
        "a list for a manifest": {MANIFEST: "[]"},
        "no name": plugin(name=...),
        "an empty name": plugin(name=""),
        "a name with a space": plugin(name="my pots"),
        "a number for a version": plugin(version=1.0),
        "a mapping for a skill": plugin(skills=[{"path": "./skills"}]),
        "a mapping of dependencies": plugin(dependencies={"glazes": "1"}),
        "no owner": marketplace(owner=...),
        "an owner without a name": marketplace(owner={}),
        "no plugins": marketplace(plugins=...),
        "an entry without a source": marketplace(entry(source=...)),
        "a text for an entry": marketplace("./"),
        "a list of hooks": plugin() | {HOOKS: as_json({"hooks": [{"event": "Stop"}]})},
        "events at the top": plugin() | {HOOKS: as_json(events("true"))},
    },
    "error plugin-path-form": {
        "no ./": plugin(skills="skills"),
        "leads out": moved(plugin(skills="./../skills"), "p") | {KILN: skill_md()},
        "absolute": plugin(commands="/etc"),
        "a folder of agents": plugin(agents="./agents") | {"agents/a.md": agent()},
        "a folder that is named like an agent": plugin(agents="./a.md") | {"a.md/b.md": agent()},
        "a path that Codex passes over": {CODEX_MANIFEST: as_json({"skills": "all"}), "all/a/SKILL.md": skill_md("a")},
        "a skill's file": plugin(skills=[f"./{KILN}"]),
        "a bare source": marketplace(entry(source="p")) | moved(plugin(), "p"),
        "a source that pluginRoot does not cover": marketplace(entry(source="a/b"), metadata={"pluginRoot": "./p"}),
    },
    "error plugin-dead-path": {
        "skills": plugin(skills=["./skills/gone"]),
        "another letter case": plugin(skills=["./Skills"]),
        "a folder that has lost its skill": plugin(skills=["./a"]) | {"a/notes.md": ""},
        "agents": plugin(agents=["./a.md"]),
        "commands": plugin(commands={"a": {"source": "./a.md"}}),
        "hooks": plugin(hooks="./h.json"),
        "a dangling link": plugin(skills="./more") | {"more": Symlink("gone")},
        "for Codex": {CODEX_MANIFEST: as_json({"skills": "./gone"})},
        "for Codex, moved": {CODEX_MANIFEST: as_json({"skills": "./skills"}), "all/a/SKILL.md": skill_md("a")},
        "a source": marketplace(entry(source="./gone")),
        "an entry's skill": marketplace(entry(skills=["./gone"])),
    },
    "warning plugin-dead-path": {"ignored": plugin(skills="./dist") | {".gitignore": "dist/\n"}},
    "warning plugin-skill-unlisted": {"manifest": plugin() | DEEP, "entry": marketplace(entry()) | DEEP},
    "error plugin-skill-misplaced": {"beside a manifest": plugin() | MISPLACED, "without one": MISPLACED},
    "error plugin-hook-script": {
        "missing": hook(f"python3 {ROOT}/a.py"),
        "not executable": hook(f"{ROOT}/a.sh") | {"a.sh": ""},
        "in a list of arguments": hook("node", args=[f"{ROOT}/a.js"]),
        "in the manifest": plugin(hooks=events(f"{ROOT}/a.sh")),
    },
    "warning plugin-hook-script": {"ignored": hook(f"node {ROOT}/a.js") | {".gitignore": "*.js\n"}},
    "error plugin-duplicate-name": {"twice": marketplace(entry(), entry())},
    "error plugin-conflict": {"skills": marketplace(entry(strict=False, skills=["./skills"])) | plugin()},
    "warning plugin-name-mismatch": {"entry": marketplace(entry(name="pots")) | plugin()},
    "warning plugin-version-mismatch": {"entry": marketplace(entry(version="2")) | plugin(version="1")},
    "error agent-yaml": {
        "the project's": {AGENT: agent(EXAMPLES)},
        "a plugin's, in a folder": plugin() | {"agents/team/a.md": agent(EXAMPLES)},
        "a listed one": plugin(agents=["./a.md"]) | {"a.md": agent(EXAMPLES)},
        "through a linked folder": {".claude/agents": Symlink("../team"), "team/a.md": agent(EXAMPLES)},
        "below a comment": {AGENT: "<!-- ours -->\n" + agent()},
        "through a linked .claude": {".claude": Symlink("ours"), "ours/agents/a.md": agent(EXAMPLES)},
        "a list that is left open": {AGENT: agent(more="tools: [Read\n")},
        "never closed": {AGENT: "---\nname: a\n"},
    },
    "error agent-field": {"no description": {AGENT: agent("")}, "a number for a name": {AGENT: agent(name="7")}},
    "warning agent-no-frontmatter": {"prose": {AGENT: "Stoke.\n"}},
    "warning agent-allowed-tools": {
        "a plugin's": plugin() | {"agents/a.md": agent(more="allowed-tools: Read\n")},
        "in another spelling": {AGENT: agent(more="allowedTools: Read\n")},
    },
    "warning agent-command-yaml": {
        "the project's": {".claude/commands/a.md": agent(EXAMPLES)},
        "a plugin's": plugin() | {"commands/a.md": agent(EXAMPLES)},
    },
}


@pytest.mark.parametrize("files", SOUND.values(), ids=SOUND)
def test_sound(repo, files):
    repo.add(files)
    assert verdicts(repo) == []


@pytest.mark.parametrize(
    ("files", "verdict"),
    [
        pytest.param(files, verdict, id=f"{verdict}: {name}")
        for verdict, cases in FAULTY.items()
        for name, files in cases.items()
    ],
)
def test_faulty(repo, files, verdict):
    repo.add(files)
    assert verdicts(repo) == verdicts(repo, "--staged") == [verdict]


MENDS = {
    "commas and a mark": ({MANIFEST: '\ufeff{"name": "a",\r\n}'}, MANIFEST, '{"name": "a"\r\n}'),
    "no ./ and the file": (plugin(skills=[KILN]), MANIFEST, plugin(skills=["./skills/kiln/"])[MANIFEST]),
    "backslashes": (plugin(skills=".\\skills"), MANIFEST, plugin(skills="./skills")[MANIFEST]),
    "the root's variable": (plugin(skills=f"{ROOT}/skills"), MANIFEST, plugin(skills="./skills")[MANIFEST]),
    "allowed-tools": ({AGENT: agent(more="allowed-tools: Read\n")}, AGENT, agent(more="tools: Read\n")),
    "a colon in two lines": ({AGENT: agent("Use\n  When: cold")}, AGENT, agent('"Use\n  When: cold"')),
}


@pytest.mark.parametrize(("files", "path", "mended"), MENDS.values(), ids=MENDS)
def test_fix(repo, files, path, mended):
    repo.put(files)
    assert verdicts(repo, "--fix") == []
    assert repo.read(path) == mended


def test_a_path_is_not_mended_into_a_dead_one(repo):
    repo.put(plugin(skills="gone"))
    assert verdicts(repo, "--fix") == ["error plugin-path-form"]


def test_a_finding_points_at_the_value(repo):
    repo.put(plugin(skills=["./skills", "./gone"]))
    [found] = repo.findings()
    assert (found["path"], found["line"], found["column"]) == (MANIFEST, 5, 5)


def test_a_submodule_may_hold_anything(repo):
    repo.add(marketplace(entry(source="./vendor"), entry(name="b", skills=["./vendor/skills"])))
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},vendor")
    assert verdicts(repo, "--staged") == []


def test_links_in_a_circle_end(repo):
    repo.put(plugin() | {"agents/again": Symlink("."), "agents/a.md": agent(EXAMPLES), "commands": Symlink("commands")})
    assert verdicts(repo) == ["error agent-yaml"]


def test_outside_git(folder):
    folder.put(hook(f"{ROOT}/a.sh"))
    assert verdicts(folder) == verdicts(folder, HOOKS) == ["error plugin-hook-script"]


def test_inside_a_plain_claude_folder(folder):
    folder.put({AGENT: agent("")})
    assert verdicts(folder.at(".claude")) == verdicts(folder.at(".claude/agents")) == ["error agent-field"]


def test_plugins_are_counted(repo):
    offers = marketplace(entry(source="./a"), entry(name="b", source="./b"))
    repo.put(offers | moved(plugin(), "a") | moved(plugin(name="b"), "b") | {"README.md": "", AGENT: agent()})
    counts = [repo.json("check", path)["checked"]["plugins"] for path in (".", "a", AGENT, "README.md")]
    assert counts == [2, 1, 0, 0]


@pytest.mark.parametrize("path", [AGENT, MARKETPLACE])
def test_a_file_that_belongs_to_no_plugin_is_said_to_be_checked(repo, path):
    repo.put(marketplace() | {AGENT: agent()})
    done = repo.guard("check", path)
    assert "1 other file" in done.out
    assert done.err == ""


@pytest.mark.parametrize("wrong", [None, 7, "x", [None], [[]], {"hooks": 1, "source": 2, "args": 3}], ids=json.dumps)
def test_no_type_of_any_field_crashes_it(repo, wrong):
    keys = ("name", "version", "skills", "agents", "commands", "hooks", "mcpServers", "strict", "metadata", "owner")
    fields = dict.fromkeys(keys, wrong)
    repo.save()
    repo.save(plugin(**fields) | marketplace(entry(**fields), wrong, **fields) | {HOOKS: as_json({"hooks": fields})})
    assert "error plugin-field" in verdicts(repo, "--range", "HEAD~..HEAD", "--strict")
