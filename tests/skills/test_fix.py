import random

import pytest
import yaml
from support import KILN, PLAN, Symlink, job, plan_yaml, skill_md

from guard.core.edits import edited
from guard.core.source import Source
from guard.skills.examine import examine

WORDS = ["fire", "é窑", "it's", '"hot"', "a\\b", "C#", "100%", "[x]", "{y}", "-", "a,b", "*", "&", "|"]


def mend(text):
    edits = [edit for problem in examine(text.encode()).raised for edit in problem.edits]
    return edited(Source(text), edits)


@pytest.mark.parametrize("seed", range(4))
def test_a_fix_keeps_the_meaning_and_only_inserts_quotes(seed):
    rng = random.Random(seed)
    for _ in range(150):
        words = rng.choices(WORDS, k=rng.randint(1, 6))
        words.insert(rng.randint(0, len(words)), rng.choice(["modes: x", "#6"]))
        words.insert(0, rng.choice(["Fires", "@all", "`kiln`"]))
        value = "".join(word + rng.choice([" ", " ", " ", "\n  "]) for word in words[:-1]) + words[-1] + " end"
        newline = rng.choice(["\n", "\r\n"])
        clean = skill_md(description=value, more="license: MIT  # kept\n", body="Body: #1  \n").replace("\n", newline)
        broken = rng.choice(["", "\ufeff"]) + clean.replace("---", rng.choice(["---", "--- "]), 1)
        fixed = mend(broken)
        assert yaml.safe_load(fixed.split("---")[1])["description"] == " ".join(value.split()), broken
        assert fixed.translate({34: None, 39: None}) == clean.translate({34: None, 39: None})
        assert examine(fixed.encode()).raised == []


@pytest.mark.parametrize(
    ("before", "after"),
    [
        pytest.param('description: "Says "hot" often"', 'description: "Says \\"hot\\" often"', id="inner quotes"),
        pytest.param("description: 'It's hot'", "description: 'It''s hot'", id="apostrophe"),
        pytest.param('description: "Raku" or "bisque"', 'description: \'"Raku" or "bisque"\'', id="two quotations"),
        pytest.param(
            "description: Fires.\nargument-hint: [a] [b]  # why",
            'description: Fires.\nargument-hint: "[a] [b]"  # why',
            id="hints and a comment",
        ),
        pytest.param("description: #6 cones", 'description: "#6 cones"', id="hash first"),
        pytest.param("description: Fires.\nallowed-tools: [Read] [Bash]", None, id="two lists"),
        pytest.param("description: a: b\ntags: [never, closed", None, id="another fault remains"),
        pytest.param("description: > a: b", None, id="block sign"),
        pytest.param('description: "Opens "x" in C:\\temp"', None, id="backslash"),
        pytest.param('description: Fires.\nallowed-tools: "Read", "Write"', None, id="list without brackets"),
        pytest.param("description: a\n  # a note\n  b: c", None, id="comment in the middle"),
        pytest.param("description: a: b\n  # a note", 'description: "a: b"\n  # a note', id="comment below"),
        pytest.param(
            'description: "Say "hi" now"  # TODO', 'description: "Say \\"hi\\" now"  # TODO', id="quotes and a comment"
        ),
        pytest.param('description: "a"/"b" or "c"', 'description: \'"a"/"b" or "c"\'', id="three quotations"),
        pytest.param(
            "description: Fires.\npaths:\n  - **/*.ts\n  - ok",
            'description: Fires.\npaths:\n  - "**/*.ts"\n  - ok',
            id="glob in a list",
        ),
    ],
)
def test_the_smallest_edit_or_none(before, after):
    assert mend(f"---\nname: kiln\n{before}\n---\n") == f"---\nname: kiln\n{after or before}\n---\n"


def test_fix_keeps_the_mode_and_the_link_and_a_second_run_changes_nothing(repo):
    repo.put({"real.md": skill_md("1280", "a: b"), "skills/1280/SKILL.md": Symlink("../../real.md")})
    (repo.root / "real.md").chmod(0o751)
    assert "fixed 2 faults in real.md" in repo.guard("check", "--fix").err
    assert repo.read("skills/1280/SKILL.md") == skill_md('"1280"', '"a: b"')
    before = (repo.root / "real.md").stat()
    assert before.st_mode & 0o777 == 0o751 and (repo.root / "skills/1280/SKILL.md").is_symlink()
    assert repo.guard("check", "--fix").err == ""
    assert (repo.root / "real.md").stat().st_ino == before.st_ino


def test_fix_edits_a_crlf_checkout_of_an_lf_blob(repo):
    repo.save({KILN: skill_md(description="Fires.\n  Modes: slow")})
    windows = repo.clone("-c", "core.autocrlf=true")
    windows.guard("check", "--fix")
    assert windows.read(KILN) == skill_md(description='"Fires.\n  Modes: slow"').replace("\n", "\r\n")


def test_fix_leaves_what_is_silenced_and_refuses_staged(repo):
    repo.put({KILN: skill_md(description="a #b"), ".guard.yaml": "rules: {skill-description-cut: off}\n"})
    repo.guard("check", "--fix")
    assert repo.read(KILN) == skill_md(description="a #b")
    repo.guard("check", "--fix", "--staged", code=2)


def test_fix_mends_certain_spellings_in_a_plan_and_invents_nothing(repo):
    wrong = job("a", tier="Judgement", upperBound="1_000", highStakes=..., high_stakes="&h no  # why")
    unsure = job("b", tier="sonnet", upperBound="010", highStakes="1", requiresVerification=...)
    repo.put({PLAN: plan_yaml(wrong, unsure)})
    repo.guard("plan", "check", PLAN, "--fix", code=1)
    right = job("a", tier="judgment", upperBound=1000, highStakes=...) | {"highStakes": "&h false  # why"}
    assert repo.read(PLAN) == plan_yaml(right, unsure)
