import pytest
from drift.helpers import FILES, READ, SCRIPT, drift
from support import KILN, skill_files, skill_md


@pytest.mark.parametrize(
    "commands",
    [
        pytest.param([["lock", "--pin", "."]], id="pinned"),
        pytest.param([["index"]], id="index"),
        pytest.param([["lock"], ["index"]], id="a lock of powers and the index"),
    ],
)
def test_status_says_what_drifted_and_writes_nothing(repo, commands):
    repo.save(FILES)
    assert [kind for _, kind, _ in drift(repo)] == ["added"] * 3
    assert not (repo.root / ".git/guard").exists()
    for command in commands:
        repo.guard("skills", *command)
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


def test_without_an_index_only_powers_count(locked):
    locked.git("mv", "skills/kiln", "skills/oven")
    locked.put({"skills/glaze/SKILL.md": skill_md("glaze", more=READ), **skill_files(wheel="Spins.", slip="Casts.")})
    assert drift(locked) == [
        ("skills/glaze", "changed", ["content", "allowed-tools"]),
        ("skills/oven", "renamed", "skills/kiln", []),
    ]


def test_a_fresh_index_does_not_hide_a_power(locked):
    locked.put({SCRIPT: "faster\n"})
    locked.guard("skills", "index")
    assert locked.guard("skills", "status", code=1).out.splitlines() == [
        "changed  skills/kiln (files): changes the script `scripts/ramp.sh`",
        "Drift from guard.lock in 1 skill; run `guard skills lock`.",
        "No drift from the index.",
    ]


def test_a_skills_files_leave_out_nested_skills_scratch_and_the_rest_of_the_root(repo):
    repo.add({"SKILL.md": skill_md(), KILN: skill_md(), "skills/kiln/raku/SKILL.md": skill_md("raku")})
    repo.lock("--pin", ".")
    repo.put({"README.md": "x", "skills/kiln/.frugal-fable/a.md": "x", "skills/kiln/raku/a.md": "x"})
    assert drift(repo) == [("skills/kiln/raku", "changed", ["files"])]
    repo.put({"scripts/a.sh": "x"})
    assert drift(repo)[0] == (".", "changed", ["files"])
