import sys

import pytest
from support import KILN, Symlink, skill_files, skill_md

BUDGET = "skill-listing-budget"


def long_skills(home, numbers, more=""):
    """Each takes up 1,000 characters."""
    return {f"{home}/s{n}/SKILL.md": skill_md(f"s{n}", f"Pot {n}".ljust(1000, "."), more) for n in numbers}


def test_twins_are_told_of_each_other_and_a_change_only_if_it_makes_them(repo):
    repo.save(skill_files(kiln="Fires.", oven="Fires.", glaze="Coats.") | {"fr/" + KILN: skill_md("kiln", "Coats.")})
    assert [each["path"] for each in repo.findings()] == [KILN, "skills/oven/SKILL.md"]
    assert repo.rules(KILN) == ["skill-same-description"]
    repo.add({KILN: skill_md("kiln", "Fires.", body="Edited.\n")})
    assert repo.rules("--staged") == []
    repo.add(skill_files(kiln="Coats."))
    [finding] = repo.findings("--staged")
    assert "skills/glaze" in finding["message"]


@pytest.mark.parametrize("rival", ["committed", "staged", "edited", "untracked", "linked"])
@pytest.mark.parametrize("shared", ["name", "description"])
def test_a_named_skill_meets_its_rival_among_cached_neighbours(repo, rival, shared):
    repo.save(skill_files(kiln='Fires "é".', oven="Bakes.", **{f"pot{n}": f"Throws {n}." for n in range(20)}))
    assert repo.rules() == repo.rules(KILN) == []
    text = {"name": skill_md("kiln", "Bakes."), "description": skill_md("oven", 'Fires "é".')}[shared]
    files = {"skills/oven/SKILL.md": text}
    if rival == "untracked":
        files = {"skills/new/SKILL.md": text}
    if rival == "linked":
        files = {"skills/oven/SKILL.md": Symlink("../../oven.md"), "oven.md": text}
    {"committed": repo.save, "linked": repo.save, "staged": repo.add}.get(rival, repo.put)(files)
    expected = {"name": ["skill-duplicate-name"], "description": ["skill-same-description"]}[shared]
    assert repo.rules(KILN) == expected
    repo.findings()
    assert repo.rules(KILN) == expected


def test_twins_may_wrap_their_lines_differently(repo):
    repo.put(skill_files(kiln="Fires pots.", oven="|\n  Fires\n  pots."))
    assert repo.rules() == repo.rules(KILN) * 2 == ["skill-same-description"] * 2


def test_an_old_clash_does_not_block_an_edit_behind_a_link(repo):
    repo.save({KILN: Symlink("../../real.md"), "real.md": skill_md(), "skills/oven/SKILL.md": skill_md()})
    repo.add({"real.md": skill_md(body="Edited.\n")})
    assert repo.rules("--staged") == ["skill-linked-file"]


def test_only_the_change_that_crosses_the_budget_is_told(repo):
    home = ".claude/skills"
    repo.save(long_skills(home, range(8)) | long_skills(home, [20], "disable-model-invocation: true\n"))
    assert repo.rules() == []
    repo.add(long_skills(home, [8]))
    [finding] = repo.findings("--staged")
    assert (finding["rule"], finding["path"]) == (BUDGET, home)
    assert "9,000" in finding["message"] and "skill-search" in finding["hint"]
    repo.save()
    repo.add(long_skills(home, [9]))
    repo.git("rm", "-qr", f"{home}/s0", f"{home}/s1")
    repo.add(long_skills(home, [10]))
    assert repo.rules("--staged") == repo.rules(f"{home}/s9") == []
    assert repo.rules() == repo.rules(home) == [BUDGET]


def test_linked_skills_count_and_a_library_that_no_client_lists_does_not(repo):
    links = {f".claude/skills/s{n}": Symlink(f"../../skills/s{n}") for n in range(9)}
    repo.save(long_skills("skills", range(12)) | dict(list(links.items())[:8]))
    assert repo.rules() == []
    repo.add(links)
    assert repo.rules("--staged") == repo.rules() == repo.rules(".claude") == [BUDGET]


def test_each_plugin_has_a_budget_of_its_own(repo):
    manifests = {f"{name}/.claude-plugin/plugin.json": f'{{"name": "{name}"}}' for name in ("big", "small")}
    repo.add(manifests | long_skills("big/skills", range(9)) | long_skills("small/skills", range(8)))
    assert [(each["rule"], each["path"]) for each in repo.findings()] == [(BUDGET, "big/skills")]


def test_an_edit_of_a_body_reads_no_other_skill(repo):
    repo.save(skill_files(kiln="Fires.", oven="Bakes."))
    blob = repo.git("rev-parse", "HEAD:skills/oven/SKILL.md")
    (repo.root / ".git/objects" / blob[:2] / blob[2:]).rename(repo.root / ".git/hidden")
    repo.add({KILN: skill_md("kiln", "Fires.", body="Edited.\n")})
    repo.guard("check", "--staged")
    repo.add(skill_files(kiln="Fires slowly."))
    assert blob[:12] in repo.guard("check", "--staged", code=3).err


def test_a_commit_of_one_skill_does_without_the_cache(repo):
    repo.save(skill_files(kiln="Fires.", oven="Bakes."))
    repo.add({KILN: skill_md("kiln", "Fires.", body="Edited.\n")})
    cache = repo.root / ".git/guard/skill-cache.db"
    repo.guard("check", "--staged")
    assert not cache.exists()
    repo.guard("check")
    assert cache.exists()


def test_a_repeated_check_loads_no_parser(repo):
    body = "[a](a.md) `refs/gone.md`\n```sh\n./scripts/a.sh\n```\n"
    others = {f"skills/kiln/{name}": "a: b" for name in ("refs/a.md", "scripts/a.sh", "agents/openai.yaml")}
    repo.save({KILN: skill_md(body=body), **others})

    def check():
        done = repo.call(sys.executable, "-X", "importtime", "-m", "guard", "check", "--only", "skills")
        return done.out, {line.rpartition("|")[2].strip() for line in done.err.splitlines()} & {"yaml", "pyromark"}

    report, parsers = check()
    assert parsers == {"yaml", "pyromark"} and "3 warnings" in report
    assert check() == (report, set())


def test_a_commit_that_concerns_no_skill_loads_none_of_their_rules(repo):
    repo.save({KILN: skill_md(), "src/a.py": ""})
    repo.guard("skills", "index")
    repo.add({"src/a.py": "pass\n", "skills/README.md": "# Skills\n"})
    lines = repo.call(sys.executable, "-X", "importtime", "-m", "guard", "hook", "pre-commit").err.splitlines()
    modules = {line.rpartition("|")[2].strip() for line in lines}
    assert {name for name in modules if name.startswith("guard.skills.")} == {"guard.skills.find"}
