"""A path that is named is checked, or the call fails."""

import os

import pytest
from support import KILN, PLAN, Symlink, job, plan_yaml, skill_files, skill_md

from guard.engine import scopes
from guard.engine.places import Place
from guard.repo.git import Repo


@pytest.mark.parametrize("named", ["vendor", "vendor/kiln", "vendor/kiln/SKILL.md"])
def test_an_excluded_skill_is_checked_when_it_is_named(repo, named):
    repo.save({"vendor/kiln/SKILL.md": "broken", ".guard.yaml": "exclude: [vendor/]\n"})
    assert repo.rules(named) == ["skill-frontmatter"]
    assert repo.rules(".") == []


def test_an_excluded_plan_is_checked_when_it_is_named(repo):
    repo.save({PLAN: plan_yaml(job(tier="cheap")), ".guard.yaml": "exclude: ['*.plan.yaml']\n"})
    assert repo.rules(PLAN) == ["plan-tier"]


def test_what_is_excluded_below_a_named_folder_stays_out(repo):
    repo.save({KILN: "broken", **skill_files(wheel="Throws."), ".guard.yaml": "exclude: [kiln]\n"})
    assert repo.json("check", "skills")["checked"]["skills"] == 1


def test_paths_in_and_outside_another_repository_are_checked_together(repo):
    inner = repo.at("lib")
    inner.git("init", "-q")
    inner.save({KILN: skill_md(description="Modes: slow")})
    repo.save({KILN: "broken"})
    assert [each["path"] for each in repo.findings("lib", "skills")] == [f"lib/{KILN}", KILN]
    repo.guard("check", "--fix", "lib", "skills", code=1)
    assert '"Modes: slow"' in inner.read(KILN)


def test_a_named_skill_is_compared_with_its_neighbours_whether_or_not_git_has_them(repo):
    repo.save({KILN: skill_md()})
    repo.put({"skills/other/SKILL.md": skill_md("kiln", "Another.")})
    assert "skill-duplicate-name" in repo.rules(KILN)
    repo.save({"skills/other/SKILL.md": skill_md("kiln", "Another.")})
    assert "skill-duplicate-name" in repo.rules(KILN)


def test_a_path_with_nothing_to_check_is_told(repo):
    repo.save({KILN: skill_md(), "notes.txt": ""})
    assert "nothing that guard checks in notes.txt" in repo.guard("check", "notes.txt").err
    assert repo.guard("check", KILN).err == ""
    assert repo.guard("check", "notes.txt", KILN).err == "guard: there is nothing that guard checks in notes.txt\n"


def test_a_path_that_no_commit_can_hold_is_refused(repo):
    repo.put({".git/SKILL.md": "broken"})
    assert "git's own folder" in repo.guard("check", ".git/SKILL.md", code=2).err


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="this system has no named pipes")
def test_a_pipe_is_refused(repo):
    os.mkfifo(repo.root / "SKILL.md")
    assert "neither a file nor a folder" in repo.guard("check", "SKILL.md", code=2).err


@pytest.mark.parametrize(("typed", "listed"), [("Skills/KILN", "skills/kiln"), ("skills/kiln/skill.md", KILN)])
def test_a_path_typed_in_another_letter_case_is_found_where_the_disk_ignores_case(repo, monkeypatch, typed, listed):
    repo.save({KILN: "broken"})
    (repo.root / ".GIT").mkdir(exist_ok=True)  # as such a disk shows it
    monkeypatch.setattr("os.environ", repo.env)
    opened = Repo.find(str(repo.root))
    assert scopes.on_disk(Place(opened, opened.root, [typed])).named == [listed]


@pytest.mark.parametrize(
    ("pattern", "named"),
    [("vendor/", [".", "vendor/kiln"]), ("vendor/*", ["vendor"]), ("**/kiln/SKILL.md", ["vendor/kiln"])],
    ids=["beside the root", "by its children", "by its skill file"],
)
def test_a_named_folder_is_checked_however_it_is_excluded(repo, pattern, named):
    repo.save({"vendor/kiln/SKILL.md": "broken", "vendor/kiln/notes.txt": "", ".guard.yaml": f"exclude: ['{pattern}']"})
    assert repo.rules(*named) == ["skill-frontmatter"]


@pytest.mark.parametrize("named", [KILN, "skills/kiln", "linked"])
def test_an_ignored_skill_is_checked_with_all_its_files(repo, named):
    repo.save({".gitignore": "skills/\n", "skills/kiln/kept.md": "", "linked/kiln": Symlink("../skills/kiln")})
    repo.put({KILN: skill_md(body="[a](cones.md) [b](gone.md)\n"), "skills/kiln/cones.md": ""})
    [finding] = repo.findings(named)
    assert "gone.md" in finding["message"]


def test_a_submodule_that_is_not_checked_out_is_no_pass(repo):
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{repo.save()},lib")
    (repo.root / "lib").mkdir()
    assert "not checked out" in repo.guard("check", "lib", code=3).err


def test_a_file_of_a_plugin_outside_git_is_checked_as_part_of_it(folder):
    plugin = folder.at("../plugin")
    plugin.put({".claude-plugin/plugin.json": '{"name": "kiln"}', "hooks/hooks.json": "{,}"})
    [finding] = folder.findings(str(plugin.root / "hooks/hooks.json"))
    assert (finding["path"], finding["rule"]) == ("hooks/hooks.json", "plugin-json")


def test_git_does_not_look_at_all_files_for_one_skill_with_a_copy_and_a_plugin(repo):
    own, copy = ".claude/" + KILN, ".agents/" + KILN
    others = {".claude-plugin/plugin.json": '{"name": "pottery"}', "agents/stoker.md": "", "src/a.py": ""}
    repo.save({own: skill_md(), copy: skill_md(), **others})
    repo.put({own: skill_md(body="Edited.\n")})
    repo.env["GIT_TRACE"] = str(repo.root.parent / "trace")
    assert repo.rules(own) == ["drift-copy"]
    looks = [line for line in repo.read("../trace").splitlines() if "ls-files -oz" in line or "diff-files" in line]
    assert looks and all("skills/kiln" in line for line in looks)
