import re

import pytest
import yaml
from support import KILN, PROJECT, Symlink, skill_files, skill_md

SCRIPT = "skills/kiln/scripts/ramp.sh"
FILES = {
    KILN: skill_md(more="allowed-tools: Read\n"),
    SCRIPT: "ramp\n",
    **skill_files(glaze="Mixes glaze.", wheel="Throws."),
}


@pytest.fixture
def locked(repo):
    repo.add(FILES)
    repo.lock()
    return repo


def drift(repo):
    return [tuple(each.values()) for each in repo.json("skills", "status", code=None)["drift"]]


def test_the_format_of_version_1_is_stable_and_is_yaml(locked):
    assert locked.read("guard.lock") == (PROJECT / "tests/data/lock-v1").read_text()
    assert yaml.safe_load(locked.read("guard.lock"))["skills/kiln"]["allowed-tools"] == "Read"


@pytest.mark.parametrize("basis", ["lock", "index"])
def test_status_says_what_drifted_and_writes_nothing(repo, basis):
    repo.save(FILES)
    assert {kind for _, kind, _ in drift(repo)} == {"added"}
    assert not (repo.root / ".git/guard").exists()
    repo.guard("skills", basis)
    assert drift(repo) == []
    repo.git("mv", "skills/wheel", "skills/lathe")
    repo.git("rm", "-rq", "skills/glaze")
    repo.put({KILN: skill_md(description="Other."), SCRIPT: "", **skill_files(slip="Casts.")})
    assert drift(repo) == [
        ("skills/glaze", "removed", []),
        ("skills/kiln", "changed", ["content", "description", "allowed-tools", "files"]),
        ("skills/lathe", "renamed", "skills/wheel", []),
        ("skills/slip", "added", []),
    ]


def test_a_skills_files_leave_out_nested_skills_scratch_and_the_rest_of_the_root(repo):
    repo.add({"SKILL.md": skill_md(), KILN: skill_md(), "skills/kiln/raku/SKILL.md": skill_md("raku")})
    repo.lock()
    repo.put({"README.md": "x", "skills/kiln/.frugal-fable/a.md": "x", "skills/kiln/raku/a.md": "x"})
    assert drift(repo) == [("skills/kiln/raku", "changed", ["files"])]
    repo.put({"scripts/a.sh": "x"})
    assert drift(repo)[0] == (".", "changed", ["files"])


def test_the_lock_is_the_same_on_a_windows_clone_and_outside_git(locked):
    locked.add({'skills/é "q"\u202e\udcff/SKILL.md': skill_md("q"), "skills/kiln/link": Symlink("scripts")})
    locked.lock()
    windows = locked.clone("-c", "core.autocrlf=true", "-c", "core.symlinks=false", "-c", "core.fileMode=false")
    export = locked.at("../export")
    locked.git("checkout-index", "-a", f"--prefix={export.root}/")
    for copy in (windows, export):
        (copy.root / SCRIPT).touch()
        (copy.root / "guard.lock").unlink()
        copy.guard("skills", "lock")
        assert copy.read("guard.lock") == locked.read("guard.lock")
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


def test_a_named_skill_that_git_ignores_is_no_drift(locked):
    locked.put({"mine/raku/SKILL.md": skill_md("raku"), ".gitignore": "mine/\n"})
    assert locked.json("check", "mine") == {"version": 1, "checked": {"skills": 1, "plans": 0}, "findings": []}


def test_an_ignored_lock_is_pointed_out(repo):
    repo.put({KILN: skill_md(), ".gitignore": "*.lock\n"})
    assert "git add --force guard.lock" in repo.guard("skills", "lock").err
    assert drift(repo) == []


def test_a_folder_pattern_lowers_drift_and_a_named_folder_shows_a_removal(locked):
    locked.put({SCRIPT: "", ".guard.yaml": "overrides: [{paths: [kiln/], rules: {drift-lock: off}}]\n"})
    assert locked.rules() == []
    locked.call("sh", "-c", "rm -r skills/*")
    assert [each["path"] for each in locked.findings("skills")] == ["skills/glaze", "skills/wheel"]


def test_old_drift_blocks_neither_a_commit_nor_a_range(locked):
    base = locked.save({SCRIPT: "changed without hooks\n"})
    locked.add({"notes.txt": "x"})
    assert locked.rules("--staged") == []
    locked.save()
    assert locked.rules("--range", f"{base}..HEAD") == []
    assert locked.rules("--range", f"{base}~..HEAD") == locked.rules() == ["drift-lock"]


def test_a_hand_edit_of_the_lock_is_drift(locked):
    locked.add({"guard.lock": locked.read("guard.lock").replace('"Read"', '"Bash"')})
    assert locked.rules("--staged") == ["drift-lock"]


@pytest.mark.parametrize("how", [[], ["-a"], ["--", "scripts/ramp.sh"]])
def test_the_command_that_the_hook_prints_completes_the_commit(locked, how):
    locked.guard("install")
    (locked.put if how else locked.add)({SCRIPT: "ramp faster\n"})
    inside = locked.at("skills/kiln")
    said = inside.git_fails("commit", "-m", "faster", *how)
    assert "guard.lock" not in locked.git("diff", "--cached", "--name-only")
    inside.call("sh", "-c", re.search(r"then run `(.*)`", said)[1].replace("git commit", "git commit -m faster"))
    if "repeat your commit command" in said:
        inside.git("commit", "-m", "faster", *how)
    assert locked.git("show", "--name-only", "--format=").split() == ["guard.lock", SCRIPT]
    assert (locked.git("status", "--porcelain"), locked.rules()) == ("", [])


def test_edits_additions_and_removals_of_different_skills_merge(locked):
    locked.git("checkout", "-qb", "side")
    locked.add({KILN: skill_md(more="allowed-tools: Bash\n"), **skill_files(zinc="Last.")})
    locked.lock()
    locked.git("checkout", "-q", "main")
    locked.git("rm", "-rq", "skills/glaze")
    locked.add({"skills/wheel/SKILL.md": skill_md("wheel", more="allowed-tools: Read\n")})
    locked.lock()
    locked.guard("install")
    locked.git("merge", "side")
    assert locked.rules() == []


@pytest.mark.parametrize(
    "damage", [lambda text: "", lambda text: text[:200], lambda text: text + text, lambda text: f"<<<<<<< a\n{text}"]
)
def test_a_damaged_lock_is_an_error_that_one_command_mends(locked, damage):
    good = locked.read("guard.lock")
    locked.put({"guard.lock": damage(good)})
    assert locked.rules() == ["drift-lock-damaged"]
    assert "guard skills lock" in locked.guard("skills", "status", code=1).err
    locked.guard("skills", "lock")
    assert locked.read("guard.lock") == good


def test_a_newer_lock_is_never_rewritten(locked):
    newer = locked.read("guard.lock").replace("version: 1", "version: 2")
    locked.guard("install")
    locked.add({"guard.lock": newer, SCRIPT: "x"})
    assert "drift-lock-newer" in locked.git_fails("commit", "-m", "x")
    assert "upgrade guard" in locked.guard("skills", "lock", code=3).err
    assert locked.read("guard.lock") == newer


def test_mirrors_name_the_files_that_differ(repo):
    claude, agents = ".claude/skills/kiln", ".agents/skills/kiln"
    repo.save(
        {f"{copy}/{name}": text for copy in (claude, agents) for name, text in (("SKILL.md", skill_md()), ("a", ""))}
    )
    assert repo.rules() == []
    repo.add({f"{agents}/a": "changed", f"{agents}/b": ""})
    [finding] = repo.findings("--staged")
    assert (finding["rule"], finding["path"]) == ("drift-copy", agents) and "in a, b" in finding["message"]
    repo.save()
    repo.add({".guard.yaml": "skills: {mirrors: [[.claude/skills, .agents/skills]]}\n"})
    assert repo.rules("--staged") == ["drift-mirror"]
    repo.save()
    repo.add({"notes.txt": ""})
    assert repo.rules("--staged") == []
    repo.git("rm", "-rq", agents)
    assert "missing" in repo.findings("--staged")[0]["message"]
    repo.add({agents: Symlink(f"../../{claude}")})
    assert repo.rules("--staged") == repo.rules() == []


@pytest.mark.parametrize(
    "mirror",
    [
        {"b/pots": Symlink("../a/pots")},
        {"b/pots/kiln": Symlink("../../a/pots/kiln")},
        {
            "b/pots/kiln/SKILL.md": skill_md(),
            "b/pots/kiln/refs": Symlink("../../../a/pots/kiln/refs"),
            "b/pots/kiln/raku/SKILL.md": skill_md("raku"),
        },
    ],
)
def test_a_mirror_may_be_made_of_links_at_any_depth(repo, mirror):
    original = {
        "a/pots/kiln/SKILL.md": skill_md(),
        "a/pots/kiln/refs/x": "",
        "a/pots/kiln/raku/SKILL.md": skill_md("raku"),
    }
    repo.add({".guard.yaml": "skills: {mirrors: [[a, b]]}\n", **original, **mirror})
    assert repo.rules() == repo.rules("--staged") == []
