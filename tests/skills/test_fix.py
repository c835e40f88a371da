import random

import pytest
import yaml
from support import KILN, Symlink, skill_md

from guard.core.edits import edited
from guard.core.source import Source
from guard.skills.examine import examine

WORDS = ["fire", "é窑", "it's", '"hot"', "a\\b", "C#", "100%", "[x]", "{y}", "a,b", "*", "&", "|"]


def mend(text):
    edits = [edit for problem in examine(text.encode()).raised for edit in problem.edits]
    return edited(Source(text), edits)


@pytest.mark.parametrize("seed", range(4))
def test_a_fix_keeps_the_meaning_and_only_inserts_quotes(seed):
    rng = random.Random(seed)
    for _ in range(150):
        words = rng.choices(WORDS, k=rng.randint(1, 6))
        words.insert(rng.randint(0, len(words)), rng.choice(["Modes: x", "#6"]))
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


DOUBTFUL = {
    "key indented too far": "hooks:\n  Stop:\n    - matcher: Bash\n        command: ./check.sh",
    "nested key indented too far": "metadata:\n  owner: me\n   status: archived",
    "nested key in capitals": "metadata:\n  Owner: me\n   Status: archived",
    "key below quoted text": 'metadata:\n  owner: "me"\n   status: "archived"',
    "unknown key below the description": "description: Fires.\n  version: 2",
    "key on the same line": "description: Fires. license: MIT",
    "mapping on one line": "metadata: owner: me",
    "mapping of languages": "description:\n  en: Fires: slowly\n  fr: Cuit",
    "list below text": "description: Fires:\n  - pots\n  - tiles",
    "list on one line": "allowed-tools: - Read",
    "list item below a value": "paths: *.ts\n  - docs",
    "flow mapping": "compatibility: {os: linux: yes}",
    "alias": "license: *shared",
    "anchor": "description: &text Fires: slowly",
    "tag": "description: !include text.md",
    "comment": "description: Fires. # reword this",
    "comment without a space": "description: Fires pots #TODO reword",
    "comment after a gap": "description: Fires pots  #reword",
    "comment in place of the text": "description: # reword this",
    "line that is commented out": "description: Fires pots\n  #and tiles",
    "comment after a colon": "description: Fires: slowly  # reword",
    "text after a hash": "when_to_use: Use when: the # of pots is odd",
    "channel after a colon": "when_to_use: Use when: asked in #kiln",
}


@pytest.mark.parametrize("newline", ["\n", "\r\n"], ids=["LF", "CRLF"])
@pytest.mark.parametrize("entry", DOUBTFUL.values(), ids=DOUBTFUL)
def test_what_could_be_more_than_text_is_reported_and_left_alone(entry, newline):
    others = "" if entry.startswith("description") else "description: Fires.\n"
    text = f"---\nname: kiln\n{others}{entry}\n---\n".replace("\n", newline)
    assert examine(text.encode()).raised
    assert mend(text) == text


@pytest.mark.parametrize(
    ("before", "after"),
    [
        pytest.param("argument-hint: [pot, cone]  # why", 'argument-hint: "[pot, cone]"  # why', id="hint"),
        pytest.param('argument-hint: ["pot", "cone"]', None, id="hints that are meant as a list"),
        pytest.param('user-invocable: "False"', "user-invocable: false", id="quoted switch"),
        pytest.param("disable-model-invocation: yes", "disable-model-invocation: true", id="yes"),
        pytest.param("user-invocable: maybe", None, id="neither"),
    ],
)
def test_a_type_is_mended_only_where_one_value_is_meant(before, after):
    assert mend(skill_md(more=before + "\n")) == skill_md(more=(after or before) + "\n")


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
