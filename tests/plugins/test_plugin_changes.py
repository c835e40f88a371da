"""A change is told what it breaks in a plugin, and is not held to old faults."""

import sys

import pytest
from plugins.samples import (
    AGENT,
    HOOKS,
    MANIFEST,
    MARKETPLACE,
    ROOT,
    agent,
    as_json,
    entry,
    hook,
    marketplace,
    moved,
    plugin,
    verdicts,
)
from support import KILN, Symlink, skill_md

from guard.config.model import Config
from guard.plugins.changes import Power, plugin_changes
from guard.repo.git import Repo
from guard.repo.snapshots.snapshot import Snapshot

DEAD = "error plugin-dead-path"
OFFERED = marketplace(entry(source="./all/p", version="1")) | moved(plugin(version="1"), "all/p")

BREAKS = {
    "a listed skill moves": (plugin(skills=["./skills/kiln"]), ["mv", "skills/kiln", "skills/oven"], DEAD),
    "a plugin's folder moves": (OFFERED, ["mv", "all", "every"], DEAD),
    "an excluded plugin goes": (OFFERED | {".guard.yaml": "exclude: [all/]\n"}, ["rm", "-r", "all"], DEAD),
    "a link's target goes": (
        {f"p/{MANIFEST}": plugin(skills="./a")[MANIFEST], "p/a": Symlink("../skills/kiln"), KILN: skill_md()},
        ["rm", "-r", "skills"],
        DEAD,
    ),
    "the manifest that listed a skill goes": (
        marketplace(entry()) | plugin(skills="./skills/wheel") | {"skills/wheel/trim/SKILL.md": skill_md("trim")},
        ["rm", MANIFEST],
        "warning plugin-skill-unlisted",
    ),
    "the skill around another goes": (
        plugin() | {"skills/wheel/SKILL.md": skill_md("wheel"), "skills/wheel/trim/SKILL.md": skill_md("trim")},
        ["rm", "skills/wheel/SKILL.md"],
        "warning plugin-skill-unlisted",
    ),
    "a script goes": (hook(f"sh {ROOT}/a.sh") | {"a.sh": ""}, ["rm", "a.sh"], "error plugin-hook-script"),
}


@pytest.mark.parametrize(("files", "command", "verdict"), BREAKS.values(), ids=BREAKS)
def test_a_change_is_told_what_it_breaks(repo, files, command, verdict):
    repo.save(files)
    repo.git(*command)
    assert verdicts(repo, "--staged") == [verdict]
    repo.save()
    assert verdicts(repo, "--range", "HEAD~..HEAD") == [verdict]


def test_a_script_that_loses_its_mode(repo):
    repo.add(hook(f"{ROOT}/a.sh") | {"a.sh": ""})
    repo.git("update-index", "--chmod=+x", "a.sh")
    assert verdicts(repo, "--staged") == []
    repo.save()
    repo.git("update-index", "--chmod=-x", "a.sh")
    assert verdicts(repo, "--staged") == ["error plugin-hook-script"]


def test_a_manifest_that_leaves_its_entry_behind(repo):
    repo.save(OFFERED)
    repo.add(moved(plugin(version="2"), "all/p"))
    assert verdicts(repo, "--staged") == ["warning plugin-version-mismatch"]


def test_a_skill_that_is_no_longer_listed(repo):
    repo.save(plugin(skills="./skills/wheel") | {"skills/wheel/trim/SKILL.md": skill_md("trim")})
    repo.add(plugin())
    assert verdicts(repo, "--staged") == ["warning plugin-skill-unlisted"]


def test_an_agent_that_is_edited_behind_a_link(repo):
    repo.save({".claude/agents": Symlink("../team"), "team/a.md": agent()})
    repo.add({"team/a.md": agent("")})
    assert verdicts(repo, "--staged") == ["error agent-field"]


def test_old_faults_in_untouched_files_do_not_block(repo):
    repo.save(plugin(skills=["./gone", "./skills/kiln"]) | {HOOKS: "{", AGENT: agent("")})
    repo.add({"README.md": "", "agents/a.md": agent(), ".claude/agents/b.md": agent()})
    assert verdicts(repo, "--staged") == []
    repo.git("rm", "-r", "skills")
    [found] = repo.findings("--staged")
    assert "skills/kiln" in found["message"]


BROKEN = moved(plugin(skills="./gone"), "all/p")
UNCOVERED = {
    "a marketplace is added": (BROKEN, marketplace(entry(source="./all/p"))),
    "a marketplace is mended": (BROKEN | {MARKETPLACE: "{"}, marketplace(entry(source="./all/p"))),
    "a manifest is mended": ({MANIFEST: "{", ".claude-plugin/skills/a/SKILL.md": skill_md("a")}, plugin()),
}


@pytest.mark.parametrize(("files", "edit"), UNCOVERED.values(), ids=UNCOVERED)
def test_an_old_fault_that_a_change_leads_to_is_still_old(repo, files, edit):
    repo.save(files)
    repo.add(edit)
    assert verdicts(repo, "--staged") == []
    assert verdicts(repo) != []


UNREADABLE = agent("[")
PARTS_ELSEWHERE = {
    "an agent": (plugin(agents=["./team/é a.md"]), {"team/é a.md": UNREADABLE}, "error agent-yaml"),
    "an entry's agent": (marketplace(entry(agents=["./a.md"])), {"a.md": UNREADABLE}, "error agent-yaml"),
    "a folder of commands": (plugin(commands="./c"), {"c/a.md": UNREADABLE}, "warning agent-command-yaml"),
    "a hooks file": (plugin(hooks="./h.json"), {"h.json": "{"}, "error plugin-json"),
    "a script": (hook(f"{ROOT}/a.sh; date"), {"a.sh": ""}, "error plugin-hook-script"),
}


@pytest.mark.parametrize(("files", "edit", "verdict"), PARTS_ELSEWHERE.values(), ids=PARTS_ELSEWHERE)
def test_a_new_part_outside_the_default_folders_is_checked(repo, files, edit, verdict):
    repo.save(files)
    repo.add(edit)
    assert verdicts(repo, "--staged") == [verdict]


def test_files_that_no_plugin_names_do_not_load_the_guard(repo):
    repo.save(OFFERED | {"README.md": ""})
    repo.add({"README.md": "Pots.", "package.json": "{}", "all/p/notes.md": "", "src/a.py": ""})
    repo.env["PYTHONPROFILEIMPORTTIME"] = "1"
    imported = repo.guard("check", "--staged").err
    assert "guard.plugins.find" in imported
    assert "guard.plugins.model" not in imported


def test_the_staged_content_counts_and_not_the_disk(repo):
    repo.add(plugin(skills="./more"))
    repo.put({"more/a/SKILL.md": skill_md("a")})
    assert verdicts(repo) == []
    assert verdicts(repo, "--staged") == [DEAD]


EDIT = {KILN: skill_md(body="Cool it slowly.\n")}
TWO_ENTRIES = marketplace(entry(version="1", skills=["./skills/kiln"]), entry(name="b", version="1", skills=[]))
VERSIONS = {
    "a skill": (plugin(version="1"), EDIT, 1),
    "a hook's script": (hook(f"sh {ROOT}/a.sh") | plugin(version="1") | {"a.sh": ""}, {"a.sh": "true"}, 1),
    "one of two entries in a folder": (TWO_ENTRIES | {KILN: skill_md()}, EDIT, 1),
    "a skill behind a link": (OFFERED | {"all/p/more": Symlink("../../skills"), KILN: skill_md()}, EDIT, 1),
    "a skill at the root": (plugin(version="1", skills=".") | {"SKILL.md": skill_md()}, {"scripts/a.py": ""}, 1),
    "a new version": (plugin(version="1"), plugin(version="2") | EDIT, 0),
    "no version": (plugin(), EDIT, 0),
    "a new plugin": ({"README.md": ""}, plugin(version="1"), 0),
    "the repository around a plugin": (plugin(version="1"), {"tests/a.py": ""}, 0),
}


@pytest.mark.parametrize(("files", "edit", "number"), VERSIONS.values(), ids=VERSIONS)
def test_a_version_that_is_kept(repo, files, edit, number):
    repo.save(files)
    repo.save(edit)
    assert verdicts(repo, "--range", "HEAD~..HEAD", "--strict") == ["warning plugin-version-kept"] * number
    assert verdicts(repo, "--range", "HEAD~..HEAD") == []


def changes_of(repo, before, after):
    commits = [repo.save(before), repo.save(after)]
    opened = Repo.find(str(repo.root), foreign=True)
    return plugin_changes(*(Snapshot.of_commit(opened, commit) for commit in commits), after, Config())


def test_a_reviewer_is_shown_new_and_lost_powers(repo):
    servers = as_json({"mcpServers": {"heat": {"command": "npx", "args": ["heat", "a b"]}}})
    [change] = changes_of(repo, hook("true") | plugin(version="1"), {HOOKS: hook("date")[HOOKS], ".mcp.json": servers})
    assert change.gains == [Power("hook", "PreToolUse Bash: date"), Power("mcp-server", "heat: npx heat 'a b'")]
    assert change.losses == [Power("hook", "PreToolUse Bash: true")]
    assert (change.path, change.name, change.kind, change.same_version) == ("", "pottery", "changed", True)


@pytest.mark.parametrize("path", [".mcp.json", HOOKS, MANIFEST, MARKETPLACE])
def test_a_reviewer_is_told_of_a_changed_file_that_cannot_be_read(repo, path):
    repo.save(plugin())
    repo.put({path: '{"name": "pottery",}'})
    assert f"{path}:1:19: not valid JSON: a comma" in repo.guard("skills", "diff").err
    repo.git("add", "-A")
    repo.save()
    repo.put(EDIT)
    assert repo.guard("skills", "diff").err == ""


def test_a_new_plugin_gains_all_that_it_has(repo):
    files = moved(plugin(mcpServers={"heat": {"url": "https://example.com"}}), "p")
    [change] = changes_of(repo, {"README.md": ""}, files)
    assert (change.path, change.kind, change.gains) == ("p", "added", [("mcp-server", "heat: https://example.com")])


@pytest.mark.parametrize("link", [{".claude/agents": "../team"}, {AGENT: "../../team/a.md"}], ids=["folder", "file"])
def test_a_named_folder_is_checked_as_the_agents_that_link_to_it(repo, link):
    links = {path: Symlink(target) for path, target in link.items()}
    repo.save({**links, "team/a.md": agent("")})
    assert verdicts(repo, ".claude") == ["error agent-field"]


def test_a_plugins_agent_that_links_to_a_named_file_is_checked(repo):
    repo.save(plugin() | {"agents/a.md": Symlink("../team/a.md"), "team/a.md": "---\nallowed-tools: Read\n---\n"})
    assert verdicts(repo, "team/a.md") == ["warning agent-allowed-tools"]


def test_a_repeated_check_of_agents_parses_nothing_and_tells_each_kind_apart(repo):
    repo.save(plugin() | dict.fromkeys([AGENT, "agents/a.md", "commands/a.md"], "---\nname: [a\n---\n"))

    def check():
        done = repo.call(sys.executable, "-X", "importtime", "-m", "guard", "check", code=1)
        return done.out, " yaml\n" in done.err

    report, has_parsed = check()
    assert has_parsed and all(said in report for said in ("does not load", "gets every tool", "command-yaml"))
    assert check() == (report, False)
