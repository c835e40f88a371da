import re

import pytest
from drift.helpers import READ, SCRIPT, drift, drift_rules, messages
from support import KILN, Symlink, skill_files, skill_md

HOOK = "hooks: {Stop: [{hooks: [{type: command, command: %s}]}]}\n"
TOOL = "tools/cool.sh"


def test_prose_spelling_and_plain_skills_leave_the_lock_alone(locked):
    locked.guard("install")
    locked.git("rm", "-rq", "skills/glaze")
    locked.add({KILN: skill_md(description="Fires.", more="allowed-tools: [Read]\n"), "skills/kiln/notes.md": "x"})
    locked.add(skill_files(slip="Casts."))
    locked.git("commit", "-m", "prose")
    assert locked.json("skills", "lock")["changed"] is False


@pytest.mark.parametrize(
    ("files", "told"),
    [
        pytest.param({KILN: skill_md(more="allowed-tools: Read Bash\n")}, "gains the tool `Bash`", id="tool"),
        pytest.param({KILN: skill_md(more=READ + HOOK % "vent")}, "gains the hook `Stop: vent`", id="hook"),
        pytest.param({KILN: skill_md(more=READ, body="!`id`")}, "gains the command `id`", id="command"),
        pytest.param({"skills/glaze/mix.PY": ""}, "gains the script `mix.PY`", id="a first script, by suffix"),
        pytest.param({SCRIPT: "faster\n"}, "changes the script `scripts/ramp.sh`", id="edited script"),
        pytest.param({KILN: skill_md()}, "loses the tool `Read`", id="loss"),
    ],
)
def test_a_refusal_says_what_was_gained(locked, files, told):
    locked.add(files)
    [message] = messages(locked, "--staged")
    assert told in message
    assert messages(locked) == [message]


def test_taking_away_manual_invocation_is_a_gain(repo):
    repo.add({KILN: skill_md(more="disable-model-invocation: true\n")})
    repo.lock()
    repo.add({KILN: skill_md(more="disable-model-invocation: false\n")})
    [message] = messages(repo, "--staged")
    assert "gains auto-invocation" in message
    repo.guard("skills", "lock")
    repo.git("add", "guard.lock")
    assert drift_rules(repo, "--staged") == []


def test_a_new_manual_skill_needs_no_entry_and_its_gain_is_still_told(locked):
    locked.guard("install")
    locked.add({"skills/slip/SKILL.md": skill_md("slip", "Casts.", "disable-model-invocation: true\n")})
    assert drift(locked) == []
    locked.git("commit", "-m", "manual")
    assert (locked.git("status", "--porcelain"), drift_rules(locked), drift(locked)) == ("", [], [])
    locked.add(skill_files(slip="Casts."))
    assert drift_rules(locked, "--staged") == ["drift-auto-invocation"]


@pytest.mark.parametrize(
    "files",
    [
        pytest.param({"skills/kiln/scripts/cool": Symlink(f"../../../{TOOL}")}, id="link"),
        pytest.param({"skills/kiln/bin": Symlink("../../tools")}, id="link to its folder"),
        pytest.param({"skills/kiln/bin": Symlink("../../lib"), "lib/a.sh": Symlink(f"../{TOOL}")}, id="two links"),
        pytest.param({KILN: skill_md(more=f"allowed-tools: Bash(./{TOOL}:*)\n")}, id="grant"),
        pytest.param({KILN: skill_md(more=HOOK % f"""'"$CLAUDE_PROJECT_DIR"/{TOOL}'""")}, id="hook"),
        pytest.param({KILN: skill_md(body=f"!`sh ${{CLAUDE_SKILL_DIR}}/../../{TOOL}`")}, id="command"),
        pytest.param({"skills/kiln/cool": Symlink(f"../../{TOOL}")}, id="link without a suffix"),
        pytest.param({KILN: skill_md(body="!`cd tools && sh cool.sh`")}, id="after cd"),
        pytest.param({KILN: skill_md(more="allowed-tools: Bash(tools/*.sh)\n")}, id="pattern"),
        pytest.param({KILN: skill_md(more="allowed-tools: Bash(${CLAUDE_PLUGIN_ROOT}/tools/co*:*)\n")}, id="prefix"),
        pytest.param({KILN: skill_md(body=r"!`pwsh tools\*`")}, id="pattern with a backslash"),
    ],
)
def test_a_script_elsewhere_is_locked_when_it_comes_and_when_it_changes(repo, files):
    repo.add({KILN: skill_md(), **files})
    repo.lock()
    for text in ("cool\n", "cool faster\n"):
        repo.add({TOOL: text})
        assert drift_rules(repo, "--staged") == drift_rules(repo) == ["drift-lock"]
        repo.lock()


@pytest.mark.parametrize(
    "skill",
    [
        pytest.param(skill_md(body="!`cat notes/log.md`"), id="a command that reads it"),
        pytest.param(skill_md(more="allowed-tools: Edit(notes/log.md)\n"), id="a grant to edit it"),
    ],
)
def test_any_file_that_is_named_is_a_script(repo, skill):
    repo.add({KILN: skill, "notes/log.md": "1"})
    repo.lock()
    repo.add({"notes/log.md": "2"})
    assert drift_rules(repo, "--staged") == ["drift-lock"]
    [change] = repo.json("skills", "diff")["skills"]
    assert change["gains"] == [{"kind": "script", "value": "notes/log.md"}]


@pytest.mark.parametrize(
    ("grant", "path"),
    [
        pytest.param("Bash(tools/*)", "tools/README.md", id="no script"),
        pytest.param("Bash(tools/*.sh)", "tools/cool.py", id="no match"),
        pytest.param("Edit(tools/**)", TOOL, id="a grant that runs nothing"),
        pytest.param("Bash(sh *)", TOOL, id="no folder"),
    ],
)
def test_what_a_pattern_leaves_out(repo, grant, path):
    repo.add({KILN: skill_md(more=f"allowed-tools: {grant}\n")})
    repo.lock()
    repo.add({path: "x"})
    assert drift_rules(repo, "--staged") == drift_rules(repo) == []


def test_a_pattern_is_seen_in_a_commit_of_many_files(repo):
    repo.add({KILN: skill_md(more="allowed-tools: Bash(tools/*.sh)\n")})
    repo.lock()
    repo.add({TOOL: "x", **{f"notes/{number}.md": "" for number in range(60)}})
    assert drift_rules(repo, "--staged") == ["drift-lock"]


def test_a_named_file_in_a_submodule_is_locked_by_its_commit(repo):
    tools = repo.at("tools")
    tools.git("init", "-q")
    tools.save({"cool.sh": "1"})
    repo.add({KILN: skill_md(body=f"!`{TOOL}`")})
    repo.git("add", "tools")
    repo.lock()
    tools.save({"cool.sh": "2"})
    repo.git("add", "tools")
    assert drift_rules(repo, "--staged") == drift_rules(repo) == ["drift-lock"]


def test_links_that_lead_in_circles_or_to_the_lock_leave_it_stable(repo):
    links = {"all": "../..", "lock": "../../guard.lock", "self": "self", "out": "../../shared"}
    repo.add({f"skills/kiln/{name}": Symlink(target) for name, target in links.items()})
    repo.add({KILN: skill_md(), "shared/back": Symlink("../skills/kiln")})
    repo.lock("--pin", ".")
    assert drift(repo) == []


def test_the_lock_is_the_same_on_a_windows_clone_and_outside_git(pinned):
    pinned.add({'skills/é "q"\u202e\udcff/SKILL.md': skill_md("q"), "skills/kiln/link": Symlink("scripts")})
    pinned.lock()
    windows = pinned.clone("-c", "core.autocrlf=true", "-c", "core.symlinks=false", "-c", "core.fileMode=false")
    export = pinned.at("../export")
    pinned.git("checkout-index", "-a", f"--prefix={export.root}/")
    for copy in (windows, export):
        (copy.root / SCRIPT).touch()
        (copy.root / "guard.lock").unlink()
        copy.guard("skills", "lock", "--pin", ".")
        assert copy.read("guard.lock") == pinned.read("guard.lock")
        assert drift(copy) == []


def test_a_file_that_is_stored_with_crlf_is_no_drift_under_autocrlf(locked):
    locked.add({SCRIPT: "ramp\r\n"})
    locked.lock()
    windows = locked.clone("-c", "core.autocrlf=true")
    windows.put({SCRIPT: "ramp\r\n"})
    assert windows.rules() == []
    windows.put({SCRIPT: "ramp faster\r\n"})
    windows.guard("skills", "lock")
    windows.git("add", "-A")
    assert windows.rules("--staged") == []


def test_a_named_skill_that_git_ignores_is_no_drift(pinned):
    pinned.put({"mine/raku/SKILL.md": skill_md("raku"), ".gitignore": "mine/\n"})
    report = pinned.json("check", "mine")
    assert (report["checked"]["skills"], report["findings"]) == (1, [])


def test_an_ignored_lock_is_pointed_out(repo):
    repo.put({KILN: skill_md(), ".gitignore": "*.lock\n"})
    assert "git add --force guard.lock" in repo.guard("skills", "lock").err
    assert drift(repo) == []


def test_a_folder_pattern_lowers_drift_and_a_named_folder_shows_a_removal(pinned):
    pinned.put({SCRIPT: "", ".guard.yaml": "overrides: [{paths: [kiln/], rules: {drift-lock: off}}]\n"})
    assert pinned.rules() == []
    pinned.call("sh", "-c", "rm -r skills/*")
    assert [each["path"] for each in pinned.findings("skills")] == ["skills/glaze", "skills/wheel"]


def test_old_drift_blocks_neither_a_commit_nor_a_range(locked):
    base = locked.save({SCRIPT: "changed without hooks\n"})
    locked.add({"elsewhere/ramp.sh": "x"})
    assert locked.rules("--staged") == []
    locked.save()
    assert locked.rules("--range", f"{base}..HEAD") == []
    assert locked.rules("--range", f"{base}~..HEAD") == locked.rules() == ["drift-lock"]


def test_a_hand_edit_of_the_lock_is_drift(locked):
    locked.add({"guard.lock": locked.read("guard.lock").replace('"Read"', '"Bash"')})
    assert locked.rules("--staged") == ["drift-lock"]


def test_a_skill_that_is_no_longer_excluded_has_to_be_locked(repo):
    repo.add({KILN: skill_md(more=READ), ".guard.yaml": "exclude: [skills/]\n"})
    repo.lock()
    repo.git("rm", "-q", ".guard.yaml")
    assert drift_rules(repo, "--staged") == ["drift-lock"]


def test_deleting_the_lock_is_a_warning(locked):
    locked.git("rm", "-q", "guard.lock")
    assert [(each["rule"], each["severity"]) for each in locked.findings("--staged")] == [
        ("drift-lock-removed", "warning")
    ]


@pytest.mark.parametrize("how", [[], ["-a"], ["--", "scripts/ramp.sh"]], ids=["staged", "all", "one path"])
def test_the_command_that_the_hook_prints_completes_the_commit(locked, how):
    locked.guard("install")
    locked.put({SCRIPT: "ramp faster\n"})
    if not how:
        locked.git("add", SCRIPT)
    inside = locked.at("skills/kiln")
    said = inside.git_fails("commit", "-m", "faster", *how)
    assert "guard.lock" not in locked.git("diff", "--cached", "--name-only")
    inside.call("sh", "-c", re.search(r"then run `(.*)`", said)[1].replace("git commit", "git commit -m faster"))
    if "repeat your commit command" in said:
        inside.git("commit", "-m", "faster", *how)
    assert locked.git("show", "--name-only", "--format=").split() == ["guard.lock", SCRIPT]
    assert (locked.git("status", "--porcelain"), locked.rules()) == ("", [])


def test_the_hook_does_not_lock_a_skill_that_it_cannot_read(locked):
    locked.guard("install")
    locked.add({KILN: skill_md(more=READ + "metadata: [\n")})
    assert f"Mend {KILN} first" in locked.git_fails("commit", "-m", "broken")
    assert locked.git("status", "--porcelain", "guard.lock") == ""
