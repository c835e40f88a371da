import itertools
import json

import jsonschema
import pytest
import yaml
from support import BUDGET, PLAN, Symlink, job, plan_yaml

from guard.plans.check_plans import check_plans
from guard.plans.reading.reader import read_plan
from guard.plans.reading.schema import schema


def problems(text):
    return list(check_plans([read_plan(PLAN, text.encode())]))


def raised(text, strict=False):
    shown = [problem for problem in problems(text) if strict or not problem.rule.strict_only]
    return [(problem.rule.id.removeprefix("plan-"), problem.line) for problem in shown]


def pair(first=None, second=None, options=None):
    return plan_yaml(job("a", **first or {}), job("b", **second or {}), options=options)


def each_of(field, values, rule, line):
    """A case for each faulty value of one field."""
    return {f"{field}: {value!r:.30}": (plan_yaml(job(**{field: value})), rule, line) for value in values}


FAULTS = {
    "only a comment": ("# nothing\n", "shape", 1),
    "no tasks key": ("name: x\n", "shape", 1),
    "tasks as a mapping": ("tasks: {}\n", "shape", 1),
    "a task as text": ("tasks: [a]\n", "shape", 1),
    "no task": ("tasks: []\n", "empty", 1),
    "an open bracket": ("tasks: [\n", "yaml", 2),
    "a second document": (plan_yaml() + "---\n", "yaml", 8),
    "a custom tag": (plan_yaml(job(objective="!env HOME")), "yaml", 8),
    "a repeated key": (plan_yaml() + "    tier: construction\n", "duplicate-key", 8),
    **each_of("id", ["7", "Glaze", "-a", "a" * 65, '"a\\n"', ""], "id", 2),
    **each_of("id", ["no"], "spelling", 2),
    **each_of("checks", ["[1:30]"], "spelling", 8),
    **each_of("tier", ["judgement", "sonnet", "[economy]"], "tier", 3),
    **each_of("upperBound", [0, True, 1.0, 2**53, "1e3", "1_000", "'5'", "9" * 5000], "number", 4),
    **each_of("upperBound", ["010", "0o10", "08"], "spelling", 4),
    **each_of("scratch", [".frugal-fable/a.md", ".frugal-fable/a/b.md/.."], "scratch-path", 5),
    **each_of("highStakes", ["no", "'true'", 0, None], "gate", 6),
    "an absent gate": (plan_yaml(job(highStakes=...)), "gate", 2),
    **each_of("owns", ["src/"], "shape", 8),
    **each_of("isolated", ["yes"], "shape", 8),
    **each_of("dependOn", [[]], "key-typo", 8),
    **each_of("depends_on", [[]], "key-typo", 8),
    **each_of("onws", [[]], "key-typo", 8),
    **each_of("Checks", [[]], "key-typo", 8),
    **each_of("colour", ["red"], "unknown-key", 8),
    **each_of("owns", [[""], ["/a"], ["~/a"], ["C:/a"], ["a\\b"], ["a/.."], ["a/.GIT/x"], ["!a"]], "owns-path", 8),
    "an id twice": (pair(second={"id": "a"}), "duplicate-id", 8),
    "a scratch file twice": (pair(second={"scratch": job("a")["scratch"]}), "shared-scratch", 11),
    "two run folders": (pair(second={"scratch": ".frugal-fable/other/b.md"}), "run-folders", 11),
    "a dependency on no task": (pair(second={"dependsOn": ["c"]}), "unknown-dependency", 14),
    "a dependency on itself": (pair(second={"dependsOn": ["b"]}), "cycle", 14),
    "two syntheses": (pair({"synthesis": True}, {"synthesis": True}), "synthesis", 15),
    "a dependency on the synthesis": (pair({"synthesis": True}, {"dependsOn": ["a"]}), "synthesis", 15),
    "one folder in two spellings": (pair({"owns": ["src"]}, {"owns": ["./src//a/*.py"]}), "ownership", 15),
    "a reserve as large as the cap": (plan_yaml(options=BUDGET | {"reserveTokens": 1000}), "number", 8),
    "an absent option": (plan_yaml(options={"capTokens": 1000, "maxCalls": 1}), "number", 8),
    "a bound that needs the reserve": (plan_yaml(options=BUDGET | {"reserveTokens": 901}), "unaffordable", 4),
    "more tasks than calls": (pair(options=BUDGET | {"maxCalls": 1}), "too-many-tasks", 14),
    "bounds that together need the reserve": (pair(options=BUDGET | {"reserveTokens": 850}), "may-pass-cap", 14),
    "high stakes on economy": (
        plan_yaml(job(tier="economy", highStakes=True, requiresVerification=True)),
        "weak-tier",
        3,
    ),
    "high stakes without verification": (plan_yaml(job(highStakes=True)), "unverified", 7),
    "economy that owns": (plan_yaml(job(tier="economy", owns=["a"])), "economy-owns", 8),
}


@pytest.mark.parametrize("case", FAULTS)
def test_each_fault_gives_one_finding_at_its_line(case):
    text, rule, line = FAULTS[case]
    assert raised(text) == raised("\ufeff" + text.replace("\n", "\r\n")) == [(rule, line)]


ORDINARY = {
    "a bare list in JSON": json.dumps([job("y"), job("n")]),
    "isolated through a merge key": "x-base: &base {isolated: true, x-on: yes}\n"
    + pair({"<<": "*base", "owns": ["a"]}, {"owns": ["a"]}),
    "unusual but clear spellings": plan_yaml(
        job(id="!!str 7", upperBound="0x10", highStakes="FALSE", owns=["a..b", ".github/", "[x]", "./!a"])
    ),
    "owners in a chain": plan_yaml(
        job("c", owns=["a"], dependsOn=["b"]), job("b", dependsOn=["a"]), job("a", owns=["a"])
    ),
    "a synthesis that spends the reserve": pair(
        second={"synthesis": True, "upperBound": 900}, options=BUDGET | {"reserveTokens": 900}
    ),
}


@pytest.mark.parametrize("case", ORDINARY)
def test_ordinary_plans(case):
    assert raised(ORDINARY[case]) == []


STRICT = {
    "verification without checks": (plan_yaml(job(requiresVerification=True, owns=[])), [("no-checks", 7)]),
    "an empty list of checks": (plan_yaml(job(requiresVerification=True, owns=[], checks=[])), [("no-checks", 7)]),
    "construction without owns": (plan_yaml(job()), [("no-owns", 3)]),
    "a synthesis without options": (plan_yaml(job(owns=[], synthesis=True)), [("no-reserve", 9)]),
    "a reserve of nothing": (
        plan_yaml(job(owns=[], synthesis=True), options=BUDGET | {"reserveTokens": 0}),
        [("no-reserve", 9)],
    ),
    "economy needs no owns": (plan_yaml(job(tier="economy")), []),
    "all three are given": (
        plan_yaml(
            job(owns=[], synthesis=True, requiresVerification=True, checks=["make"]),
            options=BUDGET | {"reserveTokens": 100},
        ),
        [],
    ),
    "a field of the wrong form is one fault": (
        plan_yaml(job(requiresVerification=True, owns="a", checks="make")),
        [("shape", 8), ("shape", 9)],
    ),
}


@pytest.mark.parametrize("case", STRICT)
def test_strict_warnings(case):
    text, expected = STRICT[case]
    assert raised(text, strict=True) == expected


def test_strict_warnings_show_only_when_asked_for(repo):
    repo.put({PLAN: plan_yaml()})
    assert (repo.rules(), repo.rules("--strict")) == ([], ["plan-no-owns"])


def test_messages_give_both_places_the_cycle_and_the_tiers():
    text = plan_yaml(
        job("a", owns=["src/"], tier="haiku"),
        job("b", owns=["src/x"]),
        job("c", dependsOn=["e"]),
        job("d", dependsOn=["c"]),
        job("e", dependsOn=["d"]),
        job("f", dependsOn=["f"]),
    )
    said = "\n".join(problem.message + problem.hint for problem in problems(text))
    for part in ("`src/` of `a` on line 8", "c -> e -> d -> c", "f -> f", "`economy` for read-only inventory"):
        assert part in said


def test_which_files_are_plans(repo):
    bad = plan_yaml(job(tier="opus"))
    plans = {
        "a.plan.yml": "",
        "x/delegation-plan.yaml": "",
        "b.yml": bad,
        "c.yaml": bad + "\t",
        "d.yaml": bad.encode("utf-16"),
    }
    others = {"e.txt": bad, "f.yaml": "limits: {upperBound: 1, highStakes: true}\n", "g.yaml": "{{ template"}
    others["h.yaml"] = "spec:\n  upperBound: 1\n  highStakes: true\n  list:\n  - a\n---\nkind: B\n"
    plans["i.yaml"] = bad + "tasks: []\n"
    repo.put({**plans, **others, ".frugal-fable/h.plan.yaml": bad, ".gitignore": ".frugal-fable\n"})
    assert {each["path"] for each in repo.findings()} == set(plans)
    repo.guard("plan", "check", ".frugal-fable/h.plan.yaml", code=1)
    repo.guard("plan", "check", "gone.yaml", code=2)


def test_a_commit_is_checked_against_untouched_plans(repo):
    repo.save({PLAN: plan_yaml(job(owns=["out/x"], tier="old-fault"))})
    repo.add({"a.plan.yaml": plan_yaml(), "out": Symlink("/tmp")})
    found = [(each["path"], each["rule"]) for each in repo.findings("--staged")]
    assert found == [("a.plan.yaml", "plan-shared-scratch"), (PLAN, "plan-owns-path")]


@pytest.mark.parametrize(
    ("owns", "gone", "rule"),
    [
        (["src/old.py", "**/*.md"], "src/old.py", "plan-ownership"),
        (["alias", "**/*.md"], "src/old.py", "plan-ownership"),
        (["**/Makefile", "**/*.md"], "Makefile", "plan-ownership"),
        (["{name}/", "docs/"], "{name}/x", "plan-owns-path"),
    ],
)
def test_a_deletion_is_told_of_what_it_breaks_in_an_untouched_plan(repo, owns, gone, rule):
    plan = plan_yaml(job("a", owns=owns[:1]), job("b", owns=owns[1:]), job("c", tier="old-fault"))
    repo.save({PLAN: plan, gone: "", "src/other": "", "spare": "", "alias": Symlink("src/old.py")})
    assert repo.rules() == ["plan-tier"]
    repo.git("rm", "-q", "spare")
    assert repo.rules("--staged") == []
    repo.git("rm", "-q", gone)
    assert repo.rules("--staged") == [rule]
    assert sorted(repo.rules()) == [rule, "plan-tier"]


def test_a_deletion_is_held_against_the_plans_that_the_config_names(repo):
    plan = plan_yaml(job("a", owns=["old.py"]), job("b", owns=["**/*.md"]))
    config = "plans: {include: [jobs/]}\nexclude: [vendor/]\n"
    repo.save({"jobs/next.yml": plan, "vendor/their.plan.yaml": plan, "old.py": "", ".guard.yaml": config})
    repo.git("rm", "-q", "old.py")
    assert [each["path"] for each in repo.findings("--staged")] == ["jobs/next.yml"]


def test_a_link_is_told_of_the_overlap_that_it_brings(repo):
    repo.save({PLAN: plan_yaml(job("a", owns=["lib/"]), job("b", owns=["src/"])), "lib": Symlink("next"), "src/x": ""})
    repo.add({"next": Symlink("src")})
    assert repo.rules("--staged") == ["plan-ownership"]


def test_plan_check_knows_the_other_plans(repo):
    repo.put({PLAN: plan_yaml(), "copy.plan.yaml": plan_yaml()})
    assert "of copy.plan.yaml" in repo.guard("plan", "check", PLAN, code=1).out


def test_a_commit_of_one_plan_reads_no_other_yaml_twice(repo):
    repo.save({"other.yaml": plan_yaml(), "values.yaml": "replicas: 3\n"})
    repo.add({PLAN: plan_yaml(job(upperBound=7))})
    first = repo.findings("--staged")
    assert "`glaze` on line 5 of other.yaml" in first[0]["message"]
    for path in ("other.yaml", "values.yaml"):
        oid = repo.git("rev-parse", f"HEAD:{path}")
        (repo.root / ".git/objects" / oid[:2] / oid[2:]).unlink()
    assert repo.findings("--staged") == first


def test_the_same_bytes_are_a_plan_once_the_config_says_so(repo):
    repo.save({"jobs.yaml": "replicas: 3\n"})
    assert repo.rules() == []
    repo.put({".guard.yaml": "plans: {include: [jobs.yaml]}\n"})
    assert "plan-shape" in repo.rules()


def test_a_linked_plan_is_checked_when_its_target_changes(repo):
    repo.save({PLAN: Symlink("real.txt"), "real.txt": plan_yaml()})
    repo.add({"real.txt": plan_yaml(job(tier="opus"))})
    assert repo.rules("--staged") == ["plan-tier"]
    repo.git("rm", "-qf", "real.txt")
    assert repo.rules("--staged") == repo.rules() == ["plan-yaml"]


def test_the_schema_agrees_with_the_checks_on_fields():
    validator = jsonschema.Draft7Validator(schema())
    validator.check_schema(schema())
    values = [None, True, 0, 5, 2**53, "x", "X y", "economy", ["x"], [5], {}, ".frugal-fable/a/b.md", ...]
    for field, value in itertools.product(schema()["definitions"]["task"]["properties"], values):
        text = json.dumps({"tasks": [job(**{field: value})]})
        faults = {rule for rule, _ in raised(text)} - {"unknown-dependency", "unverified"}
        assert validator.is_valid(yaml.safe_load(text)) == (not faults), text


def test_show(repo):
    jobs = job("last", synthesis=True), job("end", dependsOn=["a"], owns=['x"]-->y<b>']), job("a")
    repo.put({PLAN: plan_yaml(*jobs, options=BUDGET)})
    shown = repo.json("plan", "show", PLAN)
    assert (shown["waves"], shown["worstCaseTokens"]) == ([["a"], ["end"], ["last"]], 300)
    diagram = repo.guard("plan", "show", PLAN, "--format", "mermaid").out
    assert diagram.count("-->") == 1 and "<b>" not in diagram
    repo.put({PLAN: plan_yaml(job(tier="opus"))})
    repo.guard("plan", "show", PLAN, code=1)


def test_a_file_that_was_other_yaml_is_checked_once_it_is_a_plan(repo):
    repo.save({"a.yaml": "tasks: 1\n", "b.yaml": "b: 1\n"})
    assert repo.rules() == repo.rules() == []
    repo.put({"b.yaml": plan_yaml(job(tier="cheap"))})
    assert repo.rules() == ["plan-tier"]
    repo.save({"b.yaml": "b: 1\n", ".guard.yaml": "plans: {include: [a.yaml]}\n"})
    assert repo.rules() == repo.rules() == ["plan-shape"]
