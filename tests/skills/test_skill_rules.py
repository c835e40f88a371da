import pytest
from support import KILN, Symlink, skill_files, skill_md

from guard.skills.examine import examine, examine_strictly


def raised(text):
    data = text.encode() if isinstance(text, str) else text
    found = examine(data).raised + examine_strictly(data)
    return [(each.rule_id, each.line) for each in found if not each.rule_id.startswith("skill-spec-")]


FAULTS = {
    "empty file": ("", "frontmatter", 1),
    "only a title": ("# Kiln\n", "frontmatter", 1),
    "blank line first": ("\n" + skill_md(), "frontmatter", 1),
    "unclosed": ("---\nname: kiln\ndescription: Fires.\n", "frontmatter", 1),
    "closed by a rule in the body": (
        "---\nname: kiln\ndescription: Fires.\n\n# Title\n\nSome text.\n\n---\n",
        "frontmatter",
        1,
    ),
    "a long run of hyphens": ("-" * 200_000, "frontmatter", 1),
    "colon before a long gap": (skill_md(more="x: a: b" + " " * 200_000 + "c\n"), "unquoted-colon", 4),
    "misspelt key": (skill_md(more="descripton: Again.\n"), "key-typo", 4),
    "a list": ("---\n- a list\n---\n", "frontmatter", 2),
    "byte-order mark": ("\ufeff" + skill_md(), "bom", 1),
    "space after the fence": (skill_md().replace("---", "--- \t", 1), "fence-space", 1),
    "colon": (skill_md(description="Fires pots. Modes: slow"), "unquoted-colon", 3),
    "colon at the end": (skill_md(description="Use it for:"), "unquoted-colon", 3),
    "colon on a later line": (skill_md(description="Fires pots.\n  Modes: slow"), "unquoted-colon", 4),
    "colon in a nested value": (skill_md(more="metadata:\n  note: see: below\n"), "unquoted-colon", 5),
    "inner quotes": (skill_md(description='"Says "hot" often"'), "needs-quotes", 3),
    "apostrophe": (skill_md(description="'It's hot'"), "needs-quotes", 3),
    "starts with a quotation": (skill_md(description='"Raku" firing'), "needs-quotes", 3),
    "starts with @": (skill_md(description="@potters fire here"), "needs-quotes", 3),
    "starts with a backtick": (skill_md(description="`kiln` firing"), "needs-quotes", 3),
    "starts in bold": (skill_md(description="**Hot** firing"), "needs-quotes", 3),
    "starts with !": (skill_md(description="!hot firing"), "needs-quotes", 3),
    "two hints": (skill_md(more="argument-hint: [cone] [hours]\n"), "needs-quotes", 4),
    "tab": (skill_md(more="metadata:\n\towner: us\n"), "tab-indent", 5),
    "unclosed quote": (skill_md(description='"Never closed'), "yaml", 3),
    "unclosed bracket": (skill_md(more="tags: [a, b\nlicense: MIT\n"), "yaml", 4),
    "control character": (skill_md(description="Bell \a"), "yaml", 3),
    "indented key": ("---\nname: kiln\n  description: Fires.\n---\n", "yaml", 3),
    "name twice": (skill_md(more="name: kiln\n"), "duplicate-key", 4),
    "nested key twice": (skill_md(more="metadata:\n  a: b\n  a: c\n"), "duplicate-key", 6),
    "hash": (skill_md(description="Fires to cone #6 slowly"), "description-cut", 3),
    "hash first": (skill_md(description="#6 cone firing"), "description-cut", 3),
    "hash on a later line": (skill_md(description="Fires to cone\n  #6 slowly"), "description-cut", 4),
    "hash before a later line": (skill_md(description="Fires to #6\n  slowly"), "description-cut", 3),
    "name is a number": (skill_md(name="1280"), "name-type", 2),
    "name is a date": (skill_md(name="2027-01-02"), "name-type", 2),
    "long name": (skill_md(name="k" * 65), "name-length", 2),
    "name in capitals": (skill_md(name="Big_Kiln"), "name-format", 2),
    "empty description": (skill_md(description=""), "description", 3),
    "blank description": (skill_md(description='"  "'), "description", 3),
    "description is a list": (skill_md(description="[one, two]"), "description", 3),
    "long description": (skill_md(description="x" * 1025), "description-length", 3),
    "dashes": (skill_md(description="Fires --- slowly"), "description-dashes", 3),
    "long compatibility": (skill_md(more=f"compatibility: {'x' * 501}\n"), "compatibility-length", 4),
    "metadata is text": (skill_md(more="metadata: ours\n"), "metadata-type", 4),
    "key in camel case": (skill_md(more="allowedTools: Read\n"), "key-typo", 4),
    "hint is a list": (skill_md(more="argument-hint: [cone]\n"), "argument-hint", 4),
    "switch in quotes": (skill_md(more='user-invocable: "false"\n'), "boolean", 4),
    "no tools": (skill_md(more="allowed-tools:\n"), "empty-tools", 4),
    "an agent's key": (skill_md(more="tools: Read\n"), "tools-key", 4),
    "long when_to_use": (skill_md(more=f"when_to_use: {'x' * 1530}\n"), "listing-cut", 4),
    "tag in the description": (skill_md(description="Fires <pot> slowly"), "description-tag", 3),
    "prose between keys": ("---\nname: kiln\n\nFires pots.\n\ndescription: Fires.\n---\n", "yaml", 4),
    "deep nesting": (skill_md(more="x: " + "[" * 101 + "]" * 101 + "\n"), "limit", 4),
    "large frontmatter": (skill_md(more="x: " + "y" * (256 << 10) + "\n"), "limit", 1),
}


@pytest.mark.parametrize("newline", ["\n", "\r\n"], ids=["LF", "CRLF"])
@pytest.mark.parametrize(("text", "rule", "line"), FAULTS.values(), ids=FAULTS)
def test_each_fault_gives_one_finding_at_its_line(text, rule, line, newline):
    assert raised(text.replace("\n", newline)) == [(f"skill-{rule}", line)]


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(
            skill_md(description="Opens at 09:30, see https://example.com/a#b, for C# users"),
            id="colon and hash inside words",
        ),
        pytest.param(skill_md(description='"Quoted: with #6"  # and a comment'), id="quoted"),
        pytest.param(skill_md(description="|\n  Modes: slow\n  # of cones"), id="block text"),
        pytest.param(skill_md(description="Fires.\n  # a note to editors"), id="comment below"),
        pytest.param(skill_md(name="no"), id="name is no"),
        pytest.param(skill_md(more="agents: [a]\nmode: x\ndescription_zh: 窑\nmetadata:\n"), id="keys of other tools"),
        pytest.param(skill_md(more="a: &shared {b: c}\nmetadata: *shared\n"), id="alias"),
        pytest.param(skill_md(body="").removesuffix("\n"), id="no final line end"),
        pytest.param(skill_md().replace("\n---\n", "\n---  \n"), id="space after the closing fence"),
    ],
)
def test_working_skills_raise_nothing(text):
    assert raised(text) == []


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        pytest.param(skill_md().encode("utf-16"), "UTF-16", id="UTF-16"),
        pytest.param(skill_md().encode("utf-16-le"), "UTF-16", id="UTF-16 without a mark"),
        pytest.param(skill_md(body="Café").encode("cp1252"), "0xe9", id="Windows-1252"),
        pytest.param(skill_md().replace("\n", "\r").encode(), "carriage return", id="CR"),
        pytest.param(skill_md().replace("---", "\u2014", 1).encode(), "not `---`", id="dash for hyphens"),
        pytest.param(("Title\n\n" + skill_md()).encode(), "starts on line 3", id="title first"),
        pytest.param(skill_md().replace("name: ", "name:\xa0").encode(), "no-break space", id="no-break space"),
        pytest.param(
            skill_md(more="<<<<<<< HEAD\na: b\n=======\na: c\n>>>>>>> side\n").encode(), "merge conflict", id="conflict"
        ),
    ],
)
def test_the_message_names_the_true_cause(data, cause):
    [problem] = examine(data).raised
    assert cause in problem.message


def test_faults_behind_a_syntax_error_are_reported_too():
    text = "\ufeff" + skill_md("1280", "Modes: slow", "argument-hint: [a] [b]\n")
    assert sorted(line for _, line in raised(text)) == [1, 2, 3, 4]


@pytest.mark.parametrize(
    ("files", "rules"),
    [
        pytest.param({KILN: "---\ndescription: Fires.\n---\n"}, ["skill-name-missing"], id="no name"),
        pytest.param(
            {".claude/" + KILN: "---\ndescription: Fires.\n---\n"}, ["skill-name-implied"], id="no name for Claude Code"
        ),
        pytest.param({KILN: skill_md("oven")}, ["skill-name-mismatch"], id="other name"),
        pytest.param(
            {"SKILL.md": skill_md(), KILN: skill_md(), "skills/kiln/raku/SKILL.md": skill_md("raku")},
            [],
            id="root and nested",
        ),
        pytest.param({KILN: skill_md(), "fr/" + KILN: skill_md(description="Cuit.")}, [], id="translation"),
        pytest.param({"skills/kiln/Skill.MD": skill_md()}, ["skill-file-name"], id="mixed case"),
        pytest.param({"oven/skill.md": skill_md()}, ["skill-file-name"], id="lower case"),
        pytest.param(
            {"docs/skill.md": "---\ntitle: Skills\ndescription: About.\n---\n", ".claude/agents/skill.md": skill_md()},
            [],
            id="pages named skill",
        ),
        pytest.param({KILN: skill_md(), "skills/kiln/templates/skill.md": skill_md("new")}, [], id="template"),
        pytest.param({KILN: Symlink("../../real.md"), "real.md": skill_md()}, ["skill-linked-file"], id="linked"),
        pytest.param({KILN: Symlink("SKILL.md")}, ["skill-dangling-file"], id="linked to itself"),
        pytest.param({KILN: Symlink("../../../outside.md")}, ["skill-dangling-file"], id="linked outside"),
        pytest.param({".gemini/skills/pots/kiln/SKILL.md": skill_md()}, ["skill-too-deep"], id="too deep"),
        pytest.param({".agents/skills/pots/kiln/SKILL.md": skill_md()}, [], id="deep for Codex"),
    ],
)
def test_where_a_skill_stands(repo, files, rules):
    repo.add(files)
    assert repo.rules() == repo.rules("--staged") == rules


def test_a_new_namesake_is_found_among_untouched_skills(repo):
    repo.save(skill_files(**{f"pot{number}": f"Throws {number}." for number in range(30)}))
    repo.add({"skills/pot3/SKILL.md": skill_md("pot7")})
    [clash] = [each for each in repo.findings("--staged") if each["severity"] == "error"]
    assert (clash["rule"], clash["path"]) == ("skill-duplicate-name", "skills/pot3/SKILL.md")
    assert "skills/pot7" in clash["message"]
    assert repo.rules().count("skill-duplicate-name") == 2


def test_only_dead_links_are_reported(repo):
    fine = [
        "a%20b.md",
        "<a b.md>",
        "a\\_b.md",
        "a_b.md#top",
        "a_b.md?raw=1",
        "a_b.md:12",
        "./refs/",
        "../../shared.md",
        "{baseDir}/a_b.md",
        "${CLAUDE_SKILL_DIR}/a_b.md",
        "linked/x.md",
        "../../../../outside.md",
        "/etc/x",
        "~/x.md",
        "#top",
        "https://example.com/x",
        "mailto:a@example.com",
        "url",
        "IMAGE_URL",
        "path/to/x.md",
        "{name}.md",
        "...",
        "tel:5551234",
        "a_b.md:10:5",
        "%7BbaseDir%7D/a_b.md",
        "docs.rs/x",
        "filename",
    ]
    body = "".join(f"[é]({target})\n" for target in fine) + "\n`[x](gone.md)`\n\n    [x](gone.md)\n\n[^1]: gone\n\n"
    dead = "é ![x](gone.png) [y][ref] [z]({baseDir}/A_B.md)\n\n[ref]: ../gone/SKILL.md\n"
    inside = {f"skills/kiln/{name}": "" for name in ("a b.md", "a_b.md", "refs/x.md")}
    repo.add({KILN: skill_md(body=body + dead), **inside, "shared.md": "", "skills/kiln/linked": Symlink("refs")})
    line = 5 + body.count("\n")
    found = repo.findings()
    assert [(each["line"], each["column"]) for each in found] == [(line, 3), (line, 18), (line, 27)]
    assert "a_b.md" in found[2]["hint"]


def test_a_deletion_reports_only_the_links_that_it_breaks(repo):
    repo.save({KILN: skill_md("1", body="[a](old-fault.md)\n[b](../../docs/guide.md)\n"), "docs/guide.md": "x"})
    repo.git("mv", "docs", "manual")
    assert [(each["rule"], each["line"]) for each in repo.findings("--staged")] == [("skill-broken-link", 6)]


def test_editing_the_target_of_a_linked_skill_checks_it(repo):
    repo.save({KILN: Symlink("../../real.md"), "real.md": skill_md()})
    repo.add({"real.md": skill_md(description="a: b")})
    assert "skill-unquoted-colon" in repo.rules("--staged")
    repo.git("rm", "-qf", "real.md")
    assert repo.rules("--staged") == ["skill-dangling-file"]


def test_strict_adds_the_specification_and_fails_on_warnings(repo):
    repo.put({"a--b/SKILL.md": skill_md("a--b", more="model: x\nallowed-tools: [Read]\nmetadata: {v: 1}\n")})
    assert repo.rules() == []
    assert repo.rules("--strict") == ["skill-spec-value", "skill-spec-key", "skill-spec-value", "skill-spec-value"]
    repo.guard("check", "--strict", code=1)


def test_a_comment_silences_one_rule_for_one_line(repo):
    body = "<!-- guard: ignore skill-broken-link -->\n[a](a.md)\n[b](b.md)\n"
    repo.put({KILN: skill_md("Oven", body=body).replace("name:", "# guard: ignore skill-name-format\nname:")})
    assert [(each["rule"], each["line"]) for each in repo.findings()] == [
        ("skill-name-mismatch", 3),
        ("skill-broken-link", 8),
    ]
    repo.put({".guard.yaml": "ignore-comments: false\n"})
    assert len(repo.findings()) == 4
