import re

import pytest
import yaml
from drift.helpers import FILES, READ, SCRIPT, drift, drift_rules, messages
from support import KILN, PROJECT, Symlink, skill_files, skill_md

VERSION_1 = (PROJECT / "tests/data/lock-v1").read_text()


@pytest.fixture
def old(repo):
    repo.save({**FILES, "guard.lock": VERSION_1})
    return repo


def test_the_format_is_stable_and_is_yaml(locked):
    locked.lock("--pin", "skills/glaze")
    assert locked.read("guard.lock") == (PROJECT / "tests/data/lock-v2").read_text()
    assert yaml.safe_load(locked.read("guard.lock"))["skills/kiln"][0] == {"tool": "Read"}


def test_a_skills_text_cannot_forge_or_hide_a_line(repo):
    command = 'a"\n"skills/b":\n# end\n<<<<<<< \u202e\x7f\U000e0041'
    repo.add({KILN: skill_md(body=f"!`{command}`")})
    repo.lock()
    text = repo.read("guard.lock")
    assert text.isascii()
    assert len(yaml.safe_load(text)) == 2
    assert drift(repo) == []


@pytest.mark.parametrize(
    ("command", "line"),
    [
        pytest.param('"$DIR"/a\\b', """  - command: '"$DIR"/a\\b'""", id="double quotes"),
        pytest.param("""say "it's" """.strip(), r'''  - command: "say \"it's\""''', id="both kinds"),
    ],
)
def test_a_command_is_written_in_clear_and_read_back(repo, command, line):
    repo.add({KILN: skill_md(body=f"!`{command}`")})
    repo.lock()
    assert line in repo.read("guard.lock").splitlines()
    assert yaml.safe_load(repo.read("guard.lock"))["skills/kiln"] == [{"command": command}]
    assert drift(repo) == []


def test_version_1_passes_unchanged(old):
    old.guard("install")
    old.add({".guard.yaml": "exclude: [vendor/]\n", "vendor/raku/SKILL.md": skill_md("raku")})
    old.git("commit", "-m", "what version 1 never covered")
    assert (old.rules(), drift(old), old.read("guard.lock")) == ([], [], VERSION_1)


def test_the_hook_migrates_version_1_to_a_pin_of_everything(old):
    old.guard("install")
    old.add({KILN: skill_md(more="allowed-tools: Read Bash\n")})
    assert "gains the tool `Bash`" in old.git_fails("commit", "-m", "wider")
    assert yaml.safe_load(old.read("guard.lock"))["pins"] == [{"pin": "."}]
    old.git("commit", "-am", "wider")


@pytest.mark.parametrize(
    "files",
    [
        pytest.param({KILN: skill_md(more=READ, body="Prose.")}, id="prose"),
        pytest.param({"skills/glaze/notes.md": ""}, id="another file"),
        pytest.param(skill_files(slip="Casts."), id="a plain skill"),
        pytest.param({"skills/glaze/link": Symlink("../../two")}, id="a link to other, equal bytes"),
    ],
)
def test_a_migrated_lock_covers_no_less(old, files):
    old.add({"one": "", "two": "", "skills/glaze/link": Symlink("../../one")})
    old.lock()
    old.add(files)
    assert drift_rules(old, "--staged") == ["drift-lock"]


def test_unpinning_version_1_gives_the_quiet_lock(old):
    old.lock("--unpin", ".")
    old.add({KILN: skill_md(more=READ, body="Prose.")})
    assert messages(old, "--staged") == []


def with_script(name):
    return {f"skills/{name}/SKILL.md": skill_md(name, f"Makes {name}."), f"skills/{name}/run.sh": name}


@pytest.mark.parametrize(
    ("ours", "theirs", "options"),
    [
        pytest.param(with_script("raku-1"), with_script("raku-2"), [], id="new neighbours"),
        pytest.param({SCRIPT: "1"}, {"skills/kiln/scripts/vent.sh": "2"}, [], id="two scripts of one skill"),
        pytest.param({SCRIPT: "1"}, {KILN: skill_md(more="allowed-tools: Write\n")}, [], id="a script and a tool"),
        pytest.param(
            {KILN: skill_md(more=READ, body="Warm it slowly.\n!`date`\n")},
            {KILN: skill_md(more="allowed-tools: Write\n")},
            [],
            id="a command and a tool",
        ),
        pytest.param(
            {SCRIPT: "1"}, {KILN: skill_md(description="Fires.", more=READ)}, ["--pin", "."], id="parts of a pinned one"
        ),
    ],
)
def test_independent_changes_merge(locked, ours, theirs, options):
    locked.lock(*options)
    locked.git("checkout", "-qb", "side")
    locked.add(theirs)
    locked.lock()
    locked.git("checkout", "-q", "main")
    locked.add(ours)
    locked.lock()
    locked.guard("install")
    locked.git("merge", "side")
    assert drift_rules(locked) == []


@pytest.mark.parametrize(
    "damage",
    [
        pytest.param(lambda text: "", id="emptied"),
        pytest.param(lambda text: text[:-20], id="cut short"),
        pytest.param(lambda text: text + text, id="doubled"),
        pytest.param(lambda text: text.replace("- tool", "- toll"), id="mistyped"),
        pytest.param(lambda text: f"<<<<<<< a\n{text}", id="in conflict"),
    ],
)
def test_a_damaged_lock_is_an_error_that_one_command_mends(locked, damage):
    good = locked.read("guard.lock")
    locked.put({"guard.lock": damage(good)})
    assert locked.rules() == ["drift-lock-damaged"]
    assert "guard skills lock" in locked.guard("skills", "status", code=1).err
    locked.guard("skills", "lock")
    assert locked.read("guard.lock") == good


def with_line_ends(ending):
    return lambda text: re.sub(r"(?m)^(?!#).*$", lambda line: line[0] + ending, text.rstrip()) + "\n"


HAND_EDITS = {
    "spaces": with_line_ends("  "),
    "tabs": lambda text: text.replace('"\n', '"\t\n'),
    "comments": with_line_ends(""" # it's "agreed\""""),
    "a document marker": lambda text: "---\n" + text,
}


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("edit", HAND_EDITS.values(), ids=HAND_EDITS)
def test_what_means_nothing_in_yaml_means_nothing_in_the_lock(repo, edit, version):
    clean = (PROJECT / f"tests/data/lock-v{version}").read_text()
    assert yaml.load(edit(clean), yaml.CSafeLoader) == yaml.safe_load(clean)
    repo.save({**FILES, "guard.lock": edit(clean)})
    assert repo.rules() == []
    repo.put({"skills/glaze/notes.md": ""})
    assert drift_rules(repo) == ["drift-lock"]


def test_a_comment_may_stand_among_the_pins(locked):
    locked.lock("--pin", "skills/glaze", "--pin", "skills/wheel")
    locked.put({"guard.lock": locked.read("guard.lock").replace("  - pin", "  # vendored\n  - pin")})
    assert locked.rules() == []


@pytest.mark.parametrize("command", ["ls # all", 'echo "a" # b', """echo "it's" # b"""])
def test_a_comment_in_a_command_is_a_part_of_it(repo, command):
    repo.add({KILN: skill_md(body=f"!`{command}`")})
    repo.lock()
    assert drift(repo) == []
    repo.add({KILN: skill_md(body=f"!`{command}x`")})
    assert drift_rules(repo) == ["drift-lock"]


@pytest.mark.parametrize(("right", "wrong"), [("version: 2", "verson: 2"), ("- script", "- scrip"), ("- pin", "- pan")])
def test_damage_is_shown_on_its_line(locked, right, wrong):
    locked.lock("--pin", "skills/glaze")
    text = locked.read("guard.lock").replace(right, wrong)
    locked.put({"guard.lock": text})
    [found] = locked.findings()
    assert wrong in text.splitlines()[found["line"] - 1]


def test_a_newer_lock_is_never_rewritten(locked):
    newer = locked.read("guard.lock").replace("version: 2", "version: 3")
    locked.guard("install")
    locked.add({"guard.lock": newer, SCRIPT: "x"})
    assert "drift-lock-newer" in locked.git_fails("commit", "-m", "x")
    assert "upgrade guard" in locked.guard("skills", "lock", code=3).err
    assert locked.read("guard.lock") == newer
