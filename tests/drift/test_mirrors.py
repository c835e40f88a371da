import re
import shutil

import pytest
from drift.helpers import drift_rules, messages
from support import Symlink, skill_md

CLAUDE = ".claude/skills/kiln"
AGENTS = ".agents/skills/kiln"
DECLARED = {".guard.yaml": "skills: {mirrors: [[.claude/skills, .agents/skills]]}\n"}


def copies(files, folders=(CLAUDE, AGENTS)):
    return {f"{folder}/{name}": text for folder in folders for name, text in files.items()}


@pytest.fixture
def siblings(repo):
    repo.save(copies({"SKILL.md": skill_md(), "a": "old"}))
    return repo


@pytest.fixture
def mirrored(siblings):
    siblings.save(DECLARED)
    return siblings


def follow_the_advice(repo, *args):
    [finding] = [each for each in repo.findings(*args) if each["rule"].startswith("drift-")]
    repo.call("sh", "-c", re.search("`(.*?)`", finding["hint"])[1])
    assert drift_rules(repo) == []


@pytest.mark.parametrize("config", [{}, DECLARED], ids=["siblings", "declared"])
@pytest.mark.parametrize("scope", [[], ["--staged"], ["--range", "HEAD~..HEAD"]], ids=["disk", "staged", "range"])
def test_a_finding_names_the_edited_side_and_the_command_that_mends_it(siblings, config, scope):
    siblings.save(config)
    siblings.add({f"{AGENTS}/a": "new", f"{AGENTS}/b": ""})
    if "--range" in scope:
        siblings.save()
    [finding] = siblings.findings(*scope)
    assert (finding["path"], finding["severity"]) == (AGENTS, "error" if config else "warning")
    assert finding["message"] == f"this copy holds a new edit that {CLAUDE} lacks, in a, b"
    follow_the_advice(siblings, *scope)
    assert siblings.read(f"{CLAUDE}/a") == "new"


def test_an_old_difference_is_told_only_to_the_change_that_declares_or_edits_it(siblings):
    siblings.save({f"{AGENTS}/a": "generated"})
    siblings.add({f"{AGENTS}/a": "generated again"})
    assert (drift_rules(siblings, "--staged"), drift_rules(siblings)) == ([], ["drift-copy"])
    siblings.save()
    siblings.add(DECLARED)
    assert drift_rules(siblings, "--staged") == ["drift-mirror"]
    siblings.save()
    siblings.add(copies({"SKILL.md": skill_md("raku", "Other.")}, [".claude/skills/raku", ".agents/skills/raku"]))
    assert drift_rules(siblings, "--staged") == []


def test_a_link_mends_a_missing_copy_and_is_missed_when_it_goes(mirrored):
    mirrored.git("rm", "-rq", AGENTS)
    assert "missing" in messages(mirrored, "--staged")[0]
    mirrored.add({AGENTS: Symlink(f"../../{CLAUDE}")})
    assert drift_rules(mirrored, "--staged") == drift_rules(mirrored) == []
    mirrored.save()
    mirrored.git("rm", "-q", AGENTS)
    assert drift_rules(mirrored, "--staged") == ["drift-mirror"]


@pytest.mark.parametrize(
    "mirror",
    [
        pytest.param({"b": Symlink("a")}, id="the root"),
        pytest.param({"b/pots": Symlink("../a/pots")}, id="a folder of skills"),
        pytest.param({"b/pots/kiln": Symlink("../../a/pots/kiln")}, id="a skill"),
        pytest.param(
            {
                "b/pots/kiln/SKILL.md": skill_md(),
                "b/pots/kiln/refs": Symlink("../../../a/pots/kiln/refs"),
                "b/pots/kiln/raku/SKILL.md": skill_md("raku"),
            },
            id="a part of a skill",
        ),
    ],
)
def test_a_mirror_may_be_made_of_links_at_any_depth(repo, mirror):
    original = copies({"SKILL.md": skill_md(), "refs/x": "", "raku/SKILL.md": skill_md("raku")}, ["a/pots/kiln"])
    repo.add({".guard.yaml": "skills: {mirrors: [[a, b]]}\n", **original, **mirror})
    assert drift_rules(repo) == drift_rules(repo, "--staged") == []


def test_a_copy_of_a_linked_skill_follows_what_the_link_leads_to(repo):
    repo.save({**DECLARED, **copies({"SKILL.md": skill_md()}, ["src/kiln", AGENTS]), CLAUDE: Symlink("../../src/kiln")})
    repo.add({"src/kiln/a": "new"})
    follow_the_advice(repo, "--staged")


def test_sync_brings_new_skills_modes_deletions_and_a_file_turned_folder(mirrored):
    (mirrored.root / CLAUDE / "a").unlink()
    mirrored.put({f"{CLAUDE}/a/run": "x", ".agents/skills/raku/SKILL.md": skill_md("raku", "Other.")})
    (mirrored.root / CLAUDE / "a/run").chmod(0o755)
    assert mirrored.json("skills", "sync")["mirrors"] == [
        {"from": CLAUDE, "to": AGENTS, "written": ["a/run"], "deleted": ["a"]},
        {"from": ".agents/skills/raku", "to": ".claude/skills/raku", "written": ["SKILL.md"], "deleted": []},
    ]
    assert drift_rules(mirrored) == []
    mirrored.git("add", "-A")
    mirrored.save()
    shutil.rmtree(mirrored.root / AGENTS)
    mirrored.guard("skills", "sync")
    assert not (mirrored.root / CLAUDE).exists()


def test_one_edit_after_another_is_synced_without_a_commit(mirrored):
    for text in ("first", "second"):
        mirrored.put({f"{CLAUDE}/a": text})
        mirrored.guard("skills", "sync")
        assert mirrored.read(f"{AGENTS}/a") == text
    mirrored.git("add", "-A")
    mirrored.put({f"{AGENTS}/a": "third"})
    mirrored.guard("skills", "sync")
    assert mirrored.read(f"{CLAUDE}/a") == "third"


def test_two_edits_need_a_choice_and_git_must_have_the_loser(mirrored):
    mirrored.put({f"{CLAUDE}/a": "mine", f"{CLAUDE}/b": "mine", f"{AGENTS}/a": "yours"})
    assert "--from" in mirrored.guard("skills", "sync", code=1).all
    assert "git does not have, in a" in mirrored.guard("skills", "sync", "--from", ".claude/skills", code=1).all
    assert mirrored.read(f"{AGENTS}/a") == "yours"
    assert not (mirrored.root / AGENTS / "b").exists()
    mirrored.git("add", AGENTS)
    mirrored.guard("skills", "sync", "--from", ".claude/skills")
    assert mirrored.read(f"{AGENTS}/a") == "mine"


@pytest.mark.parametrize("hiding", ["ignored", "assumed unchanged"])
def test_sync_spares_work_that_git_does_not_show(mirrored, hiding):
    name = "a"
    if hiding == "ignored":
        name = "b"
        mirrored.put({".gitignore": f"/{AGENTS}/b\n"})
    else:
        mirrored.git("update-index", "--assume-unchanged", f"{AGENTS}/a")
    mirrored.put({f"{AGENTS}/{name}": "private", f"{CLAUDE}/{name}": "new"})
    mirrored.guard("skills", "sync", code=1)
    assert mirrored.read(f"{AGENTS}/{name}") == "private"


@pytest.mark.parametrize("target", ["../../../shared", "../../../../outside"], ids=["inside", "outside"])
def test_sync_never_writes_through_a_link(mirrored, target):
    mirrored.put({"../outside/x": "old"})
    mirrored.save({"shared/x": "old", f"{AGENTS}/refs": Symlink(target)})
    mirrored.put({f"{CLAUDE}/refs/x": "new"})
    assert "is a link" in mirrored.guard("skills", "sync", code=1).all
    assert mirrored.read("shared/x") == mirrored.read("../outside/x") == "old"


@pytest.mark.parametrize("origin", [".claude/skils", ".claude/skills/klin", ".", ".."])
def test_a_mistyped_origin_deletes_nothing(mirrored, origin):
    mirrored.guard("skills", "sync", "--from", origin, code=2)
    assert mirrored.git("status", "--porcelain") == ""


def test_a_mirror_that_is_deleted_whole_does_not_take_the_other_along(mirrored):
    mirrored.save(copies({"SKILL.md": skill_md("raku", "Other.")}, [".claude/skills/raku", ".agents/skills/raku"]))
    shutil.rmtree(mirrored.root / ".agents")
    assert "--from" in mirrored.guard("skills", "sync", code=1).all
    mirrored.guard("skills", "sync", "--from", ".agents/skills", code=2)
    mirrored.guard("skills", "sync", "--from", ".claude/skills")
    assert mirrored.git("status", "--porcelain") == ""


def test_sync_does_not_delete_the_last_copy_of_a_file_that_it_wrote(mirrored):
    mirrored.put({f"{CLAUDE}/new.md": "work"})
    mirrored.guard("skills", "sync")
    (mirrored.root / CLAUDE / "new.md").rename(mirrored.root / CLAUDE / "moved.md")
    assert "deleted new.md" in mirrored.guard("skills", "sync").out
    (mirrored.root / CLAUDE / "moved.md").unlink()
    mirrored.put({f"{CLAUDE}/a": "new"})
    assert "work that git does not have, in moved.md" in mirrored.guard("skills", "sync", code=1).out
    assert mirrored.read(f"{AGENTS}/moved.md") == "work"


def test_sync_says_when_git_ignores_a_mirror(repo):
    repo.put({f"{CLAUDE}/SKILL.md": skill_md(), ".gitignore": ".agents/\n", **DECLARED})
    assert "git ignores .agents/skills" in repo.guard("skills", "sync").err


def test_a_named_copy_is_compared_with_one_that_a_sparse_checkout_leaves_out(siblings):
    siblings.git("sparse-checkout", "set", ".claude")
    siblings.put({f"{CLAUDE}/a": "new"})
    assert drift_rules(siblings, CLAUDE) == drift_rules(siblings) == ["drift-copy"]
