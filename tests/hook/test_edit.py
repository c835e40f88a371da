import json
import sys

import pytest
from support import KILN, NOTES, PLAN, Symlink, job, plan_yaml, skill_files, skill_md

CUT = skill_md(description="Fires to cone #6")
CATALOG = "<!-- guard: catalog -->\n| by hand |\n<!-- guard: end -->\n"
BROKEN = "no frontmatter"


def heard(repo, event):
    """What the hook adds to the agent's context."""
    out = repo.guard("hook", "edit", stdin=event).out
    if not out:
        return ""
    answer = json.loads(out)["hookSpecificOutput"]
    assert answer["hookEventName"] == "PostToolUse"
    return answer["additionalContext"]


def write_event(repo, path):
    return json.dumps({"cwd": str(repo.root), "tool_input": {"file_path": str(repo.root / path)}})


def after_writing(repo, path, text):
    repo.put({path: text})
    return heard(repo, write_event(repo, path))


def after_patch(repo, *lines):
    patch = "\n".join(["*** Begin Patch", *lines, "*** End Patch"])
    return heard(repo, json.dumps({"cwd": str(repo.root), "tool_input": {"command": patch}}))


def test_only_the_edited_file_is_reported(repo):
    repo.save({"old/SKILL.md": BROKEN})
    heading, finding = after_writing(repo, KILN, CUT).splitlines()
    assert heading == "guard found 1 problem in what you edited:"
    assert finding.startswith(f"{KILN}:3:") and "[skill-description-cut]" in finding


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        pytest.param(PLAN, plan_yaml(job(tier="cheap")), "[plan-", id="a plan"),
        pytest.param("work/steps.yml", plan_yaml(job(tier="cheap")), "[plan-", id="a plan by its keys"),
        pytest.param("skills/kiln/skill.md", skill_md(), "[skill-", id="a misnamed skill"),
        pytest.param("skills/kiln/SKILL.md", "", "[skill-", id="an empty skill"),
        pytest.param(".claude-plugin/plugin.json", "{", "[plugin-", id="a manifest"),
        pytest.param(".claude/agents/potter.md", "---\nname: potter\n---\n", "[agent-", id="an agent"),
        pytest.param("README.md", CATALOG, "[drift-catalog]", id="a catalog"),
        pytest.param(NOTES, "notes", "[scratch-", id="scratch that git does not ignore"),
        pytest.param(".guard.yaml", "exclud: []", "could not check this edit: .guard.yaml:1:1", id="the config"),
        pytest.param(".guard.yml", "", "rename it", id="a misnamed config"),
    ],
)
def test_each_kind_of_file_is_checked(repo, path, text, expected):
    assert expected in after_writing(repo, path, text)


@pytest.mark.parametrize(
    ("config", "path", "text", "expected"),
    [
        pytest.param("plans: {include: [work/*.yaml]}", "work/a.yaml", "tasks: 3", "[plan-", id="a plan"),
        pytest.param("scratch: {roots: [.drafts]}", "src/.drafts/a.py", "", "[scratch-", id="a scratch root"),
        pytest.param("skills: {catalogs: [docs/list.txt]}", "docs/list.txt", CATALOG, "[drift-", id="a catalog"),
        pytest.param("skills: {policies: [{schema: s.json}]}", "s.json", "{", "s.json:1:1", id="a schema"),
    ],
)
def test_a_file_that_only_the_config_declares_is_checked(repo, config, path, text, expected):
    repo.save({".guard.yaml": config, KILN: skill_md()})
    assert expected in after_writing(repo, path, text)


def test_a_locked_script_outside_its_skill_is_checked(repo):
    repo.save({KILN: skill_md(more="allowed-tools: Bash(tools/fire.sh)\n"), "tools/fire.sh": "true"})
    repo.lock()
    assert "[drift-lock" in after_writing(repo, "tools/fire.sh", "false")


@pytest.mark.parametrize(
    "path", ["vendor/a/SKILL.md", ".frugal-fable/draft/SKILL.md", "ci.yml", "../outside.txt", ".git/SKILL.md"]
)
def test_what_guard_does_not_guard_is_passed_in_silence(repo, path):
    repo.save({".guard.yaml": "exclude: [vendor/]", ".gitignore": ".frugal-fable/"})
    assert after_writing(repo, path, BROKEN) == ""


def test_a_skill_is_checked_through_a_linked_folder_and_as_a_links_target(repo):
    repo.save({KILN: skill_md(), ".claude/skills": Symlink("../skills")})
    assert f"\n{KILN}:3:" in after_writing(repo, ".claude/" + KILN, CUT)
    repo.save({"docs/kiln.md": skill_md(), KILN: Symlink("../../docs/kiln.md")})
    assert "\ndocs/kiln.md:3:" in after_writing(repo, "docs/kiln.md", CUT)


def test_a_skill_outside_the_repository_is_checked_and_named_in_full(repo):
    assert f"\n{repo.root.parent / 'home' / KILN}:3:" in after_writing(repo, "../home/" + KILN, CUT)


def test_a_patch_names_its_files_from_the_agents_folder(repo):
    inner = repo.at("skills")
    inner.put({"a/SKILL.md": BROKEN, "b c/SKILL.md": BROKEN, "quoted/SKILL.md": BROKEN})
    news = after_patch(
        inner,
        "*** Add File: a/SKILL.md",
        "+*** Update File: quoted/SKILL.md",
        "*** Update File: gone/SKILL.md\r",
        "*** Move to: b c/SKILL.md\r",
    )
    named = [line.partition("SKILL.md:")[0] for line in news.splitlines()[1:]]
    assert named == [f"{inner.root}/a/", f"{inner.root}/b c/"]


@pytest.mark.parametrize("shape", [str, lambda patch: {"command": ["apply_patch", patch]}], ids=["bare", "as a word"])
def test_a_patch_is_found_in_other_shapes_of_input(repo, shape):
    repo.put({KILN: CUT})
    patch = f"*** Begin Patch\n*** Add File: {KILN}\n*** End Patch"
    assert "[skill-description-cut]" in heard(repo, json.dumps({"tool_input": shape(patch)}))


def test_a_patch_may_span_repositories(repo):
    repo.at("inner").git("init", "-q")
    repo.put({KILN: CUT, "inner/" + KILN: CUT})
    assert "found 2 problems" in after_patch(repo, f"*** Add File: {KILN}", f"*** Add File: inner/{KILN}")


def test_many_findings_are_cut_short(repo):
    tasks = [job(f"t{number}", tier="cheap") for number in range(30)]
    lines = after_writing(repo, PLAN, plan_yaml(*tasks)).splitlines()
    assert len(lines) == 12 and "20 more" in lines[-1]


def test_a_sound_skill_is_reindexed_and_no_other_change_is_admitted(repo):
    repo.save(skill_files(kiln="Fires.", wheel="Throws."))
    repo.guard("skills", "index")
    repo.put(skill_files(wheel="Changed by someone else."))
    assert after_writing(repo, KILN, skill_md(description="Fires raku.")) == ""
    assert after_writing(repo, "skills/wheel/notes.txt", "x") == ""
    assert "raku" in repo.guard("skills", "fetch", "kiln").out
    assert "STALE" in repo.guard("skills", "fetch", "wheel", code=1).err
    assert after_writing(repo, KILN, BROKEN)
    assert "STALE" in repo.guard("skills", "fetch", "kiln", code=1).err


def test_a_skills_other_files_are_reindexed_as_they_come_and_go(repo):
    repo.save({KILN: skill_md(), ".gitignore": "*.log"})
    repo.guard("skills", "index")
    for name in ("notes.txt", "ignored.log"):
        assert after_writing(repo, f"skills/kiln/{name}", "x") == ""
        assert repo.json("skills", "status")["drift"] == []
    (repo.root / "skills/kiln/notes.txt").unlink()
    assert after_patch(repo, "*** Delete File: skills/kiln/notes.txt") == ""
    assert repo.json("skills", "status")["drift"] == []


def test_an_ignored_skill_is_checked_but_not_indexed(repo):
    repo.save({".gitignore": "skills/"})
    repo.guard("skills", "index")
    assert "[skill-description-cut]" in after_writing(repo, KILN, CUT)
    assert after_writing(repo, KILN, skill_md()) == ""
    assert repo.search("kiln") == []


def test_a_deleted_skill_leaves_the_index(repo):
    repo.save({KILN: skill_md()})
    repo.guard("skills", "index")
    (repo.root / KILN).unlink()
    assert after_patch(repo, f"*** Delete File: {KILN}") == ""
    assert repo.search("kiln") == []


def test_no_index_is_built(repo):
    assert after_writing(repo, KILN, skill_md()) == ""
    assert not (repo.root / ".git/guard/index.db").exists()


@pytest.mark.parametrize("event", ["", "[]", "{", '{"a": 1}', "[" * 100_000], ids=lambda event: repr(event[:8]))
def test_input_that_is_no_event_is_reported(repo, event):
    assert heard(repo, event).startswith("guard could not check this edit: ")


@pytest.mark.parametrize("call", [{"command": "ls"}, {"file_path": 3}, "text"], ids=["shell", "number", "free form"])
def test_a_call_that_edits_no_file_is_passed_in_silence(repo, call):
    assert heard(repo, json.dumps({"tool_input": call})) == ""


def test_trouble_with_git_is_reported(repo):
    repo.save({KILN: skill_md()})
    repo.put({".git/config": "[rubbish"})
    assert after_writing(repo, KILN, CUT).startswith("guard could not check this edit: git")


@pytest.mark.parametrize("path", ["app.py", "README.md", "package.json", "ci.yml"])
def test_another_file_loads_neither_the_engine_nor_the_library(repo, path):
    repo.save({KILN: skill_md(), ".guard.yaml": "exclude: [vendor/]", path: "text"})
    done = repo.call(sys.executable, "-X", "importtime", "-m", "guard", "hook", "edit", stdin=write_event(repo, path))
    loaded = {line.rpartition("|")[2].strip() for line in done.err.splitlines()}
    assert "guard.engine.edit_filter" in loaded
    assert not loaded & {"guard.engine.guards", "guard.library", "click", "yaml", "sqlite3"}


@pytest.mark.parametrize(
    ("text", "looks"),
    [(skill_md(body="[a](gone.md)"), []), (skill_md("oven"), ["':(glob)skills/*/SKILL.md'"])],
    ids=["its body", "its name"],
)
def test_git_looks_at_no_more_of_the_disk_than_an_edit_needs(repo, text, looks):
    repo.save({KILN: skill_md(), "skills/kiln/refs/a.md": "", **skill_files(oven="Bakes.")})
    repo.env["GIT_TRACE"] = str(repo.root.parent / "trace")
    assert ("skill-duplicate-name" if looks else "skill-broken-link") in after_writing(repo, KILN, text)
    calls = repo.read("../trace").splitlines()
    assert [call.split()[-1] for call in calls if "diff-files" in call or "ls-files -o" in call] == looks
