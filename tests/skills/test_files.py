"""A skill's other files, and what a change to them breaks."""

import random

import pytest
from support import KILN, Symlink, skill_md

HERE = "skills/kiln/"
FIRE = HERE + "scripts/fire.sh"
CODEX = HERE + "agents/openai.yaml"
LINK = ".claude/skills/kiln"
RUNS = skill_md(body="```sh\n./scripts/fire.sh\n```\n")
READS = skill_md(body="Read `refs/cones.md`.\n")
MANUAL = skill_md(more="disable-model-invocation: true\n")
MISSING = ("skill-missing-file", "warning", KILN)

CASES = {
    "named file is missing": ({KILN: READS, HERE + "refs/clay.md": ""}, [MISSING]),
    "skill has no such folder": ({KILN: READS}, []),
    "file is the project's": ({KILN: READS, HERE + "refs/clay.md": "", "refs/cones.md": ""}, []),
    "file is listed": ({KILN: skill_md(body="- `refs/cones.md`\n"), HERE + "refs/clay.md": ""}, [MISSING]),
    "file is listed among the project's": (
        {KILN: skill_md(body="- `refs/cones.md`\n- `src/kiln.py`\n"), HERE + "refs/clay.md": ""},
        [],
    ),
    "file is asked for beside the project's": (
        {KILN: skill_md(body="Read `refs/cones.md` and edit `src/kiln.py`.\n"), HERE + "refs/clay.md": ""},
        [MISSING],
    ),
    "folder is a link": ({KILN: READS, HERE + "refs": Symlink("../../shared"), "shared/cones.md": ""}, []),
    "other letter case": ({KILN: skill_md(body="See CONES.md.\n"), HERE + "cones.md": ""}, [MISSING]),
    "file of a skill that is named": (
        {
            KILN: skill_md(body="Use `clay-prep`, and its\n`refs/cones.md`.\n"),
            HERE + "refs/a.md": "",
            "skills/clay-prep/SKILL.md": skill_md("clay-prep", "Wedges."),
            "skills/clay-prep/refs/cones.md": "",
        },
        [],
    ),
    "dead link is told once": (
        {KILN: skill_md(body="Read [`refs/cones.md`](refs/cones.md#top).\n"), HERE + "refs/clay.md": ""},
        [("skill-broken-link", "warning", KILN)],
    ),
    "script is not executable": ({KILN: RUNS, FIRE: "#!/bin/sh\n"}, [("skill-script-mode", "warning", KILN)]),
    "Codex may invoke it": ({KILN: MANUAL, CODEX: "interface: {}\n"}, [("skill-codex-settings", "warning", CODEX)]),
    "Codex is told in quotes": (
        {KILN: MANUAL, CODEX: 'policy: {allow_implicit_invocation: "false"}\n'},
        [("skill-codex-settings", "warning", CODEX)],
    ),
    "Codex is told": ({KILN: MANUAL, CODEX: "\ufeffpolicy:\r\n  allow_implicit_invocation: false\r\n"}, []),
    "Codex's file is not YAML": ({KILN: skill_md(), CODEX: "a: b: c\n"}, [("skill-codex-settings", "warning", CODEX)]),
    "Codex's file is a link": (
        {KILN: MANUAL, CODEX: Symlink("../codex.yaml"), HERE + "codex.yaml": "interface: {}\n"},
        [("skill-codex-settings", "warning", HERE + "codex.yaml")],
    ),
    "folder link leads to itself": ({LINK: Symlink("kiln")}, [("skill-folder-link", "error", LINK)]),
    "folder link dangles": ({LINK: Symlink("../../skills/kiln")}, [("skill-folder-link", "error", LINK)]),
    "whole folder dangles": (
        {"app/.agents/skills": Symlink("../skills")},
        [("skill-folder-link", "error", "app/.agents/skills")],
    ),
    "target is ignored": (
        {LINK: Symlink("../../node_modules/kiln"), ".gitignore": "node_modules/\n"},
        [("skill-folder-link", "warning", LINK)],
    ),
    "target is outside": ({LINK: Symlink("/opt/kiln")}, [("skill-folder-link", "warning", LINK)]),
    "link as text": ({LINK: "../../skills/kiln", KILN: skill_md()}, [("skill-folder-link", "error", LINK)]),
    "link to a neighbour as text": (
        {".claude/skills/oven": "kiln", f"{LINK}/SKILL.md": skill_md()},
        [("skill-folder-link", "error", ".claude/skills/oven")],
    ),
    "note without a suffix": ({".claude/skills/VERSION": "2\n"}, []),
    "SKILL.md without its folder": (
        {".claude/skills/SKILL.md": skill_md("skills")},
        [("skill-flat-file", "error", ".claude/skills/SKILL.md")],
    ),
    "another link dangles": ({"skills/kiln": Symlink("../gone")}, []),
    "flat file": ({LINK + ".md": skill_md()}, [("skill-flat-file", "error", LINK + ".md")]),
    "notes among skills": ({LINK + ".md": "# Kiln\n", ".claude/skills/README.md": skill_md()}, []),
    "excluded": ({LINK + ".md": skill_md(), ".guard.yaml": "exclude: [.claude/]\n"}, []),
}


def found(repo, *args):
    return [(each["rule"], each["severity"], each["path"]) for each in repo.findings(*args)]


@pytest.mark.parametrize(("files", "expected"), CASES.values(), ids=CASES)
def test_the_index_and_the_disk_give_one_verdict(repo, files, expected):
    repo.add(files)
    assert found(repo, "--staged") == found(repo) == expected


@pytest.mark.parametrize("name", ["refs/cones.md", "cones.json"], ids=["in a folder", "beside SKILL.md"])
def test_a_file_that_git_ignores_is_missing_for_others(repo, name):
    repo.add({KILN: skill_md(body=f"Read `{name}`.\n"), ".gitignore": "cones.*\n"})
    repo.put({HERE + name: ""})
    assert found(repo, "--staged") == found(repo) == [MISSING]


@pytest.mark.parametrize(
    ("target", "deleted"),
    [
        pytest.param("<a b.md>", "a b.md", id="in angle brackets"),
        pytest.param("a%20b.md", "a b.md", id="percent-encoded"),
        pytest.param("a(1).md", "a(1).md", id="with parentheses"),
        pytest.param("refs/", "refs/a.md", id="a folder"),
        pytest.param("alias.md", "real.md", id="through a link"),
        pytest.param('é"😀.md', 'é"😀.md', id="with characters that JSON escapes"),
    ],
)
def test_a_deletion_is_told_of_a_link_however_it_is_written(repo, target, deleted):
    alias = {HERE + "alias.md": Symlink("real.md")}
    link = f"[a]({target})\n"
    crowd = {f"skills/pot{number}/SKILL.md": skill_md(f"pot{number}", f"Throws {number}.") for number in range(12)}
    crowd |= {f"skills/pot{number}/notes.md": f"[{number}](SKILL.md)" for number in range(12)}  # so the cache is used
    repo.save({KILN: skill_md(body=link), HERE + "notes.md": link, HERE + deleted: "", **alias, **crowd})
    repo.git("rm", "-q", HERE + deleted)
    expected = [("skill-broken-link", "warning", path) for path in (KILN, HERE + "notes.md")]
    assert found(repo, "--staged") == expected
    assert found(repo, "--staged") == expected


def test_a_change_to_a_script_alone_is_judged(repo):
    repo.save({KILN: RUNS, FIRE: "#!/bin/sh\n", HERE + "notes.txt": ""})
    repo.add({HERE + "notes.txt": "The old fault is not this change's."})
    assert repo.rules("--staged") == []
    repo.add({FIRE: "#!/bin/sh\r\n"})
    assert repo.rules("--staged") == ["skill-script-line-end", "skill-script-mode"]
    repo.add({FIRE: "#!/bin/sh\necho\r\n"})
    repo.git("update-index", "--chmod=+x", FIRE)
    assert repo.rules("--staged") == []


def test_other_files_are_read_when_touched_named_or_strict(repo):
    page = HERE + "refs/cones.md"
    sample = HERE + "templates/report.md"
    repo.save({KILN: skill_md()})
    repo.add({page: "[a](gone.md) [b](refs/cones.md)\n\u202e\n", sample: "[a](gone.md)", HERE + "a.bin": "\0\u202e"})
    faults = [("skill-broken-link", "warning", page), ("skill-hidden-text", "error", page)]
    assert found(repo, "--staged") == found(repo, "--strict") == found(repo, page) == faults
    assert found(repo) == []
    repo.save()
    repo.add({KILN: skill_md(body="Edited.\n")})
    assert found(repo, "--staged", "--strict") == []


def test_a_move_is_told_all_that_it_breaks_and_no_old_fault(repo):
    glaze = "skills/glaze/"
    repo.save(
        {
            KILN: skill_md(),
            LINK: Symlink("../../skills/kiln"),
            ".claude/skills/old": Symlink("../../old"),
            "README.md": "[kiln](skills/kiln/) [old](old.md)\n",
            "docs/other.md": "[kiln](../skills/kiln/)\n",
            glaze + "SKILL.md": skill_md("glaze", "a: b", body="[old](old.md)\n"),
            glaze + "refs/next.md": "[old](old.md)\n[kiln](../../kiln/SKILL.md)\n",
        }
    )
    (repo.root / "library").mkdir()
    repo.git("mv", "skills/kiln", "library/kiln")
    assert [(each["rule"], each["path"], each["line"]) for each in repo.findings("--staged")] == [
        ("skill-folder-link", LINK, None),
        ("skill-broken-link", "README.md", 1),
        ("skill-broken-link", glaze + "refs/next.md", 2),
    ]


def test_deleting_the_last_skill_is_told_what_still_points_to_it(repo):
    repo.save({KILN: skill_md(), "LIST.md": f"[kiln]({KILN})\n", ".guard.yaml": "skills: {catalogs: [LIST.md]}\n"})
    repo.git("rm", "-q", KILN)
    assert found(repo, "--staged") == [("skill-broken-link", "warning", "LIST.md")]


def test_deleting_a_named_file_is_noticed_although_its_folder_goes_too(repo):
    repo.save({KILN: skill_md(body="Read `refs/cones.md` and `refs/old.md`.\n"), HERE + "refs/cones.md": ""})
    repo.git("rm", "-q", HERE + "refs/cones.md")
    [finding] = repo.findings("--staged")
    assert (finding["rule"], finding["line"], finding["column"]) == ("skill-missing-file", 5, 7)


def test_deleting_a_file_of_the_project_is_told_which_skill_runs_it(repo):
    body = "Run `sh tools/fire.sh`, and read README.md. Write `out/log.txt`.\n"
    project = dict.fromkeys(("tools/fire.sh", "README.md", "out/log.txt"), "")
    repo.save({f"{LINK}/SKILL.md": skill_md(body=body), **project})
    repo.git("rm", "-q", *project)
    [finding] = repo.findings("--staged")
    assert finding["message"].startswith("`tools/fire.sh` leaves the project")


def test_a_link_that_leaves_the_skill_is_for_strict(repo):
    repo.put({KILN: skill_md(body="[a](../../a.md) [b](refs/../SKILL.md)\n"), "a.md": ""})
    assert (repo.rules(), repo.rules("--strict")) == ([], ["skill-link-leaves"])


def test_a_whole_check_judges_links_as_a_named_one_does(repo):
    parts = ["refs", "Refs", "a.md", "gone", "door", "sub", "..", ".", "kiln", "oven"]
    rng = random.Random(0)
    links = ["/".join(rng.choices(parts, k=rng.randint(1, 4))) + rng.choice(["", "", "/"]) for _ in range(400)]
    others = {"skills/kiln/refs/a.md": "", "skills/kiln/door": Symlink("../oven"), "skills/oven/a.md": ""}
    repo.add({KILN: skill_md(body="\n\n".join(f"[x]({link})" for link in links)), **others})
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},skills/kiln/sub")
    (repo.root / "skills/kiln/sub").mkdir()
    whole = repo.findings()
    assert 50 < len(whole) < 350
    assert whole == repo.findings(KILN) == repo.findings("--staged")
