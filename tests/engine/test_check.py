import gzip
import json
import os
import pty
import random
import re

import jsonschema
import pytest
from pathspec import GitIgnoreSpec
from support import KILN, NOTES, PLAN, PROJECT, Symlink, job, plan_yaml, skill_files, skill_md

from guard.config.model import Config
from guard.config.patterns import Patterns
from guard.config.reader import read
from guard.config.values import translate
from guard.engine.guards import all_rules

BROKEN = skill_md(description="Modes: slow")
HOSTILE = "::error::x\n::warning::\x1b[31m##[group],%0A"


def test_the_text_shows_place_line_reason_and_remedy(repo):
    repo.put({KILN: BROKEN, PLAN: plan_yaml()})
    assert repo.guard("check", code=1).out == (
        "skills/kiln/SKILL.md:3:19: error: `description` holds an unquoted `: `, which is not valid YAML;"
        " Copilot CLI drops the skill [skill-unquoted-colon]\n"
        "   3 | description: Modes: slow\n"
        "     |                   ^\n"
        "  fix: Put the value in quotes.\n"
        "\n"
        "Checked 1 skill and 1 plan: 1 error (1 fixable with `guard check --fix`).\n"
    )


@pytest.mark.parametrize(("env", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_colour_on_a_terminal(repo, env, coloured):
    repo.put({KILN: BROKEN})
    repo.env |= {"TERM": "xterm", **env}
    reader, terminal = pty.openpty()
    repo.guard("check", code=1, stdout=terminal)
    assert (b"\x1b[" in os.read(reader, 4096)) == coloured


def test_paths_limit_the_scope_and_are_reported_from_the_root(repo):
    repo.put({KILN: BROKEN, **skill_files(wheel="Throws."), PLAN: ""})
    inside = repo.at("skills")
    assert inside.json("check", "wheel") == {
        "version": 1,
        "checked": {"skills": 1, "plans": 0, "plugins": 0},
        "findings": [],
    }
    assert [each["path"] for each in inside.findings("kiln/SKILL.md")] == [KILN]
    assert [each["path"] for each in inside.findings()] == [PLAN, KILN]
    assert inside.rules("--only", "scratch,plans") == ["plan-shape"]
    assert "gone" in inside.guard("check", "gone", code=2).err
    inside.guard("check", "--only", "skill", code=2)


def test_an_ignored_skill_counts_only_when_it_is_named(repo):
    repo.put({KILN: BROKEN, ".gitignore": "skills/\n"})
    assert repo.rules() == []
    assert repo.rules("skills") == ["skill-unquoted-colon"]


def test_outside_git(folder):
    folder.put({KILN: skill_md("oven"), NOTES: "x"})
    assert folder.rules() == ["scratch-not-ignored", "skill-name-mismatch"]
    assert folder.at("../elsewhere").rules(str(folder.root / KILN)) == ["skill-name-mismatch"]
    folder.guard("check", "--staged", code=2)


def test_outside_git_a_clients_folder_above_still_counts(folder):
    folder.put({".claude/" + KILN: "---\ndescription: Fires.\n---\n"})
    assert folder.at(".claude/skills").rules() == ["skill-name-implied"]


def test_a_named_folder_of_links_checks_what_they_lead_to(repo):
    repo.put({KILN: BROKEN, ".claude/skills/kiln": Symlink("../../skills/kiln")})
    assert repo.rules(".claude") == ["skill-unquoted-colon"]


def test_links_never_lead_out_of_the_repository(repo):
    repo.at("../secret").put({"SKILL.md": "password: hunter2\n", "x.yaml": "hunter2: 1\n"})
    repo.add(
        {
            KILN: Symlink("../../../secret/SKILL.md"),
            "skills/far": Symlink("../../secret"),
            PLAN: Symlink("../secret/x.yaml"),
        }
    )
    for command in (["check"], ["check", "skills/far"], ["plan", "check", PLAN], ["skills", "fetch", "kiln"]):
        done = repo.guard(*command, code=None)
        assert done.code and "hunter2" not in done.all
    repo.put({".guard.yaml": Symlink("../secret/x.yaml")})
    assert "hunter2" not in repo.guard("check", code=2).all


def test_the_config_sets_levels_by_path(repo):
    config = (
        "\ufeffexclude: [vendor/, .frugal-fable/]\r\nrules: {skill-name-mismatch: error}\r\n"
        "overrides: [{paths: [old/], rules: {skill-name-mismatch: off}}]\r\nplans: {include: [ops/*.txt.yaml]}\r\n"
    )
    skills = {f"{top}/kiln/SKILL.md": skill_md("oven") for top in ("new", "old", "vendor")}
    repo.add({".guard.yaml": config, **skills, "ops/a.txt.yaml": "", NOTES: "x"})
    found = [(each["path"], each["severity"]) for each in repo.findings("--staged")]
    assert found == [(NOTES, "error"), ("new/kiln/SKILL.md", "error"), ("ops/a.txt.yaml", "error")]


def test_the_config_comes_from_the_same_snapshot_unless_one_is_named(repo):
    repo.add({KILN: BROKEN})
    repo.put({".guard.yaml": "exclude: [skills/]\n", "../trusted.yaml": ""})
    assert (repo.rules(), len(repo.rules("--staged")), len(repo.rules("--config", "../trusted.yaml"))) == ([], 1, 1)
    repo.guard("check", "--config", "gone.yaml", code=2)


@pytest.mark.parametrize(
    ("config", "said"),
    [
        ("exlude: [a]\n", ":1:1: unknown key `exlude`. Did you mean `exclude`?"),
        ("scratch:\n  root: [a]\n", ":2:3: unknown key `root`. Did you mean `roots`?"),
        ("rules:\n  skill-broken-links: off\n", "Did you mean `skill-broken-link`?"),
        ("rules: {scratch-staged: warning}\n", "cannot be lowered"),
        ("overrides: [{paths: [a], rules: {scratch-tracked: off}}]\n", "cannot be lowered"),
        ("rules: {skill-bom: warn}\n", "Did you mean `warning`?"),
        ("exclude: vendor/\n", "expected a list"),
        ("exclude: [vendor\\x]\n", "backslash"),
        ("exclude: []\nexclude: [a]\n", ":2:1: the key `exclude` is repeated"),
        ("scratch: {roots: [..]}\n", "not a folder's name"),
        ("skills: {mirrors: [a, b]}\n", "two or more folders"),
        ("exclude: []\n".encode("utf-16"), "UTF-16"),
    ],
)
def test_a_bad_config_is_exit_2_with_its_place(repo, config, said):
    repo.put({".guard.yaml": config})
    assert said in repo.guard("check", code=2).err


@pytest.mark.parametrize(
    "lines",
    [["a"], ["a/"], ["/a"], ["a/**"], ["**/b"], ["b/*.md"], ["a/*", "!a/b/"], ["*.md", "!a/x.md"], ["*.md", "!a/"]],
    ids=" ".join,
)
def test_stored_patterns_match_as_pathspec_does(lines):
    paths = ["a/x.md", "a/b/x.md", "b/a/x.md", "b/x.md", "x.md", "c/b/y", "a/b/c/y"]
    stored, spec = Patterns(each for line in lines for each in translate(line)), GitIgnoreSpec.from_lines(lines)
    assert [stored.match(path) for path in paths] == [spec.match_file(path) for path in paths]


def test_leaving_out_patterns_by_their_names_changes_no_verdict():
    rng = random.Random(0)
    pieces = ["a", "b", "a b", "a ", " a", "*", "**", "a*", "?", "[ab]", "[a", "b]", "\\!a", "!a", "#a", "é"]
    names = ["a", "b", "ab", "a b", "a ", " a", "!a", "#a", "[a", "b]", "é"]
    paths = ["/".join(rng.choices(names, k=rng.randint(1, 4))) + rng.choice(["", "/"]) for _ in range(300)]
    for _ in range(200):
        lines = ["/".join(rng.choices(pieces, k=rng.randint(1, 3))) for _ in range(3)]
        lines = [rng.choice(["", "", "!", "/"]) + line + rng.choice(["", "/"]) for line in lines]
        named = Patterns(each for line in lines for each in translate(line))
        unnamed = Patterns(each._replace(names=()) for each in named)
        assert list(filter(named.match, paths)) == list(filter(unnamed.match, paths)), lines


@pytest.fixture
def hostile(repo):
    plan = plan_yaml(job(tier=json.dumps(HOSTILE + "[a](b){0}")))
    repo.add({f"{HOSTILE}/SKILL.md": skill_md(json.dumps(HOSTILE)), f".frugal-fable/{HOSTILE}\udcff": "", PLAN: plan})
    return repo


@pytest.mark.parametrize("form", ["text", "github", "json", "sarif"])
def test_names_and_values_stay_text(hostile, form):
    out = hostile.guard("check", "--format", form, code=1).out
    assert "\x1b" not in out and "\udcff" not in out
    commands = [line for line in out.split("\n") if line.lstrip().startswith("::")]
    assert len(commands) == (len(hostile.findings()) if form == "github" else 0)
    assert form == "json" or "##[" not in out


def test_an_annotation(repo):
    repo.put({"a,b:c/SKILL.md": "100%"})
    first = repo.guard("check", "--format", "github", code=1).out.split("\n")[0]
    assert first.startswith("::error file=a%2Cb%3Ac/SKILL.md,line=1,col=1,title=skill-frontmatter::a,b:c/SKILL.md: ")


def test_sarif_follows_its_schema(hostile):
    log = json.loads(hostile.guard("check", "--format", "sarif", code=1).out)
    jsonschema.validate(log, json.loads(gzip.decompress((PROJECT / "tests/data/sarif-2.1.0.json.gz").read_bytes())))
    [run] = log["runs"]
    assert [run["tool"]["driver"]["rules"][each["ruleIndex"]]["id"] for each in run["results"]] == hostile.rules()


def test_explain(folder):
    assert "Good:" in folder.guard("explain", "plan-gate").out
    assert "plan-gate" in folder.guard("explain", "plan-gat", code=2).err
    prefixes = {each["id"].partition("-")[0] for each in folder.json("explain")}
    assert prefixes == {"skill", "drift", "scratch", "plan", "plugin", "agent"}


def test_a_long_config_compiles_only_the_patterns_that_a_path_may_match(monkeypatch):
    paths = [f"skills/pot{number}/" for number in range(600)]
    overrides = [{"paths": [path], "rules": {"skill-bom": "off"}} for path in paths]
    text = json.dumps({"exclude": [*paths, "!skills/pot8/"], "overrides": overrides})
    fresh = read(text.encode(), ".guard.yaml", all_rules)
    stored = Config.from_plain(json.loads(json.dumps(fresh)))
    tried = set()
    monkeypatch.setattr("guard.config.patterns._compiled", lambda regex: tried.add(regex) or re.compile(regex))
    for config in (fresh, stored):
        assert [config.hides(f"skills/pot{number}/SKILL.md") for number in (7, 8, 600)] == [True, False, False]
        assert [config.level("skill-bom", f"skills/pot{number}/SKILL.md") for number in (7, 600)] == ["off", None]
    assert len(tried) == 2
