import json
import sys

import pytest
from support import KILN, Symlink, skill_md

SCHEMA = "schema: rules/skill.json"


def config(policy):
    return {".guard.yaml": f"skills:\n  policies:\n    - paths: [skills/]\n      {policy}\n"}


def schema(contents, path="rules/skill.json"):
    return {path: contents if isinstance(contents, str) else json.dumps(contents, indent=1)}


def lines(repo, *args):
    found = repo.findings(*args)
    assert all((each["rule"], each["severity"]) == ("skill-policy", "error") for each in found), found
    return [each["line"] for each in found]


@pytest.mark.parametrize(
    ("policy", "sound", "faulty", "line"),
    [
        pytest.param(
            "headings: [When to Use]",
            skill_md(body="When *to* use\n---\n"),
            skill_md(body="```\n## When to Use\n```\n## When to Use It\n"),
            None,
            id="headings",
        ),
        pytest.param("max-lines: 5", skill_md(body="a\n"), skill_md(body="a\nb"), 6, id="lines"),
        pytest.param(
            'tools: [Read, "Bash(git *)"]',
            skill_md(more="allowed-tools: Bash(git:*), Read\n"),
            skill_md(more="allowed-tools:\n  - Read\n  - Bash\n"),
            6,
            id="tools",
        ),
        pytest.param("tools: []", skill_md(), skill_md(more="allowed-tools: Read\n"), 4, id="no tools"),
    ],
)
def test_a_policy_holds_only_under_its_paths(repo, policy, sound, faulty, line):
    repo.add({KILN: sound, "vendor/kiln/SKILL.md": faulty, **config(policy)})
    assert lines(repo) == []
    repo.add({KILN: faulty})
    assert lines(repo) == lines(repo, "--staged") == [line]


def test_deleting_a_required_file_is_a_breach_and_an_old_breach_blocks_nothing(repo):
    here = "skills/kiln/"
    repo.save({KILN: skill_md(), here + "LICENSE": "", here + "a.txt": "", **config("files: [LICENSE, evals/]")})
    repo.git("rm", "-q", here + "a.txt")
    assert lines(repo, "--staged") == []
    repo.git("rm", "-q", here + "LICENSE")
    assert (len(lines(repo, "--staged")), len(lines(repo))) == (1, 2)


def test_a_link_out_of_the_repository_is_no_required_file(repo):
    repo.add({KILN: skill_md(), "skills/kiln/LICENSE": Symlink("../../../LICENSE"), **config("files: [LICENSE]")})
    assert lines(repo) == [None]


@pytest.mark.parametrize("number", [".nan", ".inf"])
def test_a_number_that_json_lacks_is_a_breach(repo, number):
    files = schema({"properties": {"heat": {"multipleOf": 0.5}}}) | config(SCHEMA)
    repo.put({KILN: skill_md(more=f"heat: {number}\n"), **files})
    assert lines(repo) == [1]


def test_a_schema_may_lie_in_several_files_and_its_keys_pass_strict(repo):
    main = {"$id": "https://example.com/s.json", "required": ["license"], "allOf": [{"$ref": "more.yaml#/$defs/a"}]}
    more = "$defs: {a: {properties: {tags: {items: {type: string}}}}}"
    files = schema(main) | schema(more, "rules/more.yaml") | config(SCHEMA)
    repo.add({KILN: skill_md(more="tags:\n  - a\n  - 2\n"), **files})
    assert lines(repo) == [2, 6]
    repo.add({KILN: skill_md(more="license: MIT\ntags: [a]\nowner: us\n")})
    assert [(each["rule"], each["line"]) for each in repo.findings("--strict")] == [("skill-spec-key", 6)]


def test_a_skill_that_cannot_be_read_does_not_pass_a_policy(repo):
    repo.put({KILN: skill_md(more="a: [\n"), **config("tools: []")})
    repo.put({".guard.yaml": repo.read(".guard.yaml") + "rules: {skill-yaml: off}\n"})
    assert lines(repo) == [None]


@pytest.mark.parametrize(
    ("files", "place"),
    [
        pytest.param({}, ".guard.yaml:4:15", id="missing"),
        pytest.param(schema('{\n"a": 1,}'), "rules/skill.json:2:7", id="not JSON"),
        pytest.param(schema({"type": "thing"}), "rules/skill.json:2:10", id="not a schema"),
        pytest.param(schema({"pattern": "("}), "rules/skill.json:2:13", id="bad pattern"),
        pytest.param(schema({"items": {"$ref": "#/gone"}}), "rules/skill.json:3:11", id="dead reference"),
        pytest.param(schema({"$ref": "../../../gone.json"}), "rules/skill.json:2:10", id="reference leads out"),
        pytest.param(schema({"$ref": "https://example.invalid/s"}), "rules/skill.json:2:10", id="web reference"),
        pytest.param(schema({"$dynamicRef": "urn:gone#a"}), "rules/skill.json:2:17", id="dynamic reference"),
        pytest.param(schema({"$ref": "#/x", "x": 5}), "rules/skill.json:2:10", id="reference to a number"),
        pytest.param(schema({"$ref": "#"}), "rules/skill.json", id="endless"),
    ],
)
def test_a_bad_schema_is_refused_with_its_place(repo, files, place):
    repo.put({KILN: skill_md(), **config(SCHEMA), **files})
    assert place in repo.guard("check", code=2).err


def test_a_commit_that_lacks_breaks_or_deletes_the_schema_is_refused(repo):
    repo.add(config(SCHEMA))
    repo.guard("check", "--staged", code=2)
    repo.save(schema({}))
    repo.add(schema({"type": 1}))
    repo.guard("check", "--staged", code=2)
    repo.git("rm", "-qf", "rules/skill.json")
    repo.guard("check", "--staged", code=2)


def test_jsonschema_is_loaded_only_for_a_schema(repo):
    repo.put({KILN: skill_md(), **config("max-lines: 9")})
    assert "jsonschema" not in imports(repo, code=0)


def imports(repo, code):
    return repo.call(sys.executable, "-X", "importtime", "-m", "guard", "check", code=code).err


def test_a_repeated_check_parses_no_skill_for_a_policy(repo):
    repo.save({KILN: skill_md(body="a\nb"), **config("max-lines: 5")})
    assert "reading.frontmatter" in imports(repo, code=1)
    assert "reading.frontmatter" not in imports(repo, code=1)
    assert lines(repo) == [6]


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        pytest.param(config(f"{SCHEMA}\n      max-lines: 2"), [3], id="the policy"),
        pytest.param(config(f"{SCHEMA}\n    - tools: []"), [4], id="another policy"),
        pytest.param(schema({"required": ["owner"]}), [2], id="the schema"),
        pytest.param(schema({"required": ["owner"]}, "rules/more.json"), [2], id="a file that it refers to"),
    ],
)
def test_an_earlier_verdict_does_not_outlast_what_it_was_judged_by(repo, edit, expected):
    files = schema({"$ref": "more.json"}) | schema({}, "rules/more.json") | config(SCHEMA)
    repo.save({KILN: skill_md(more="allowed-tools: Read\n"), **files})
    assert lines(repo) == []
    repo.put(edit)
    assert lines(repo) == expected
    repo.put(files)
    assert lines(repo) == []


def test_copies_of_a_skill_are_each_judged_by_their_own_policies(repo):
    policies = "skills: {policies: [{paths: [a/], max-lines: 1}, {paths: [b/], max-lines: 2}]}"
    repo.save({".guard.yaml": policies, **{f"{home}/kiln/SKILL.md": skill_md() for home in "abc"}})
    assert lines(repo) == lines(repo) == [2, 3]
