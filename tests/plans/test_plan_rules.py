import itertools
import json
import random
import re

import jsonschema
import pytest
import yaml
from support import BUDGET, PLAN, Symlink, job, plan_yaml

from guard.plans.check_plans import check_plans
from guard.plans.ownership.owners import Owners
from guard.plans.ownership.patterns import overlap, read_entry
from guard.plans.reading.reader import read_plan
from guard.plans.reading.schema import schema


def problems(text):
    return list(check_plans([read_plan(PLAN, text.encode())]))


def raised(text):
    return [(problem.rule.id.removeprefix("plan-"), problem.line) for problem in problems(text)]


def pair(first=None, second=None, options=None):
    return plan_yaml(job("a", **first or {}), job("b", **second or {}), options=options)


FAULTS = [
    ("# nothing\n", "shape", 1),
    ("name: x\n", "shape", 1),
    ("tasks: {}\n", "shape", 1),
    ("tasks: [a]\n", "shape", 1),
    ("tasks: []\n", "empty", 1),
    ("tasks: [\n", "yaml", 2),
    (plan_yaml() + "---\n", "yaml", 8),
    (plan_yaml(job(objective="!env HOME")), "yaml", 8),
    (plan_yaml() + "    tier: construction\n", "duplicate-key", 8),
    *((plan_yaml(job(id=bad)), "id", 2) for bad in ("7", "Glaze", "-a", "a" * 65, '"a\\n"', "")),
    (plan_yaml(job(id="no")), "spelling", 2),
    (plan_yaml(job(checks="[1:30]")), "spelling", 8),
    *((plan_yaml(job(tier=bad)), "tier", 3) for bad in ("judgement", "sonnet", "[economy]")),
    *(
        (plan_yaml(job(upperBound=bad)), "number", 4)
        for bad in (0, True, 1.0, 2**53, "1e3", "1_000", "'5'", "9" * 5000)
    ),
    *((plan_yaml(job(upperBound=bad)), "spelling", 4) for bad in ("010", "0o10", "08")),
    *((plan_yaml(job(scratch=bad)), "scratch-path", 5) for bad in (".frugal-fable/a.md", ".frugal-fable/a/b.md/..")),
    *((plan_yaml(job(highStakes=bad)), "gate", 6) for bad in ("no", "'true'", 0, None)),
    (plan_yaml(job(highStakes=...)), "gate", 2),
    (plan_yaml(job(owns="src/")), "shape", 8),
    (plan_yaml(job(isolated="yes")), "shape", 8),
    *((plan_yaml(job(**{key: []})), "key-typo", 8) for key in ("dependOn", "depends_on", "onws", "Checks")),
    (plan_yaml(job(colour="red")), "unknown-key", 8),
    *((plan_yaml(job(owns=[bad])), "owns-path", 8) for bad in ("", "/a", "~/a", "C:/a", "a\\b", "a/..", "a/.GIT/x")),
    (pair(second={"id": "a"}), "duplicate-id", 8),
    (pair(second={"scratch": job("a")["scratch"]}), "shared-scratch", 11),
    (pair(second={"scratch": ".frugal-fable/other/b.md"}), "run-folders", 11),
    (pair(second={"dependsOn": ["c"]}), "unknown-dependency", 14),
    (pair(second={"dependsOn": ["b"]}), "cycle", 14),
    (pair({"synthesis": True}, {"synthesis": True}), "synthesis", 15),
    (pair({"synthesis": True}, {"dependsOn": ["a"]}), "synthesis", 15),
    (pair({"owns": ["src"]}, {"owns": ["./src//a/*.py"]}), "ownership", 15),
    (plan_yaml(options=BUDGET | {"reserveTokens": 1000}), "number", 8),
    (plan_yaml(options={"capTokens": 1000, "maxCalls": 1}), "number", 8),
    (plan_yaml(options=BUDGET | {"reserveTokens": 901}), "unaffordable", 4),
    (pair(options=BUDGET | {"maxCalls": 1}), "too-many-tasks", 14),
    (pair(options=BUDGET | {"reserveTokens": 850}), "may-pass-cap", 14),
    (plan_yaml(job(tier="economy", highStakes=True, requiresVerification=True)), "weak-tier", 3),
    (plan_yaml(job(highStakes=True)), "unverified", 7),
    (plan_yaml(job(tier="economy", owns=["a"])), "economy-owns", 8),
]


@pytest.mark.parametrize(("text", "rule", "line"), FAULTS, ids=range(len(FAULTS)))
def test_each_fault_gives_one_finding_at_its_line(text, rule, line):
    assert raised(text) == raised("\ufeff" + text.replace("\n", "\r\n")) == [(rule, line)]


@pytest.mark.parametrize(
    "text",
    [
        json.dumps([job("y"), job("n")]),
        "x-base: &base {isolated: true, x-on: yes}\n" + pair({"<<": "*base", "owns": ["a"]}, {"owns": ["a"]}),
        plan_yaml(job(id="!!str 7", upperBound="0x10", highStakes="FALSE", owns=["a..b", ".github/", "[x]"])),
        plan_yaml(job("c", owns=["a"], dependsOn=["b"]), job("b", dependsOn=["a"]), job("a", owns=["a"])),
        pair(second={"synthesis": True, "upperBound": 900}, options=BUDGET | {"reserveTokens": 900}),
    ],
)
def test_ordinary_plans(text):
    assert raised(text) == []


def test_messages_give_both_places_the_cycle_and_the_tiers():
    text = plan_yaml(
        job("a", owns=["src/"], tier="haiku"), job("b", owns=["src/x"]),
        job("c", dependsOn=["e"]), job("d", dependsOn=["c"]), job("e", dependsOn=["d"]), job("f", dependsOn=["f"]),
    )  # fmt: skip
    said = "\n".join(problem.message + problem.hint for problem in problems(text))
    for part in ("`src/` of `a` on line 8", "c -> e -> d -> c", "f -> f", "`economy` for read-only inventory"):
        assert part in said


def reference(entry):
    """The contract's meaning of an entry, as a regular expression."""
    body = "".join(
        {"**/": "(.+/)?", "**": ".+", "*": "[^/]*", "?": "[^/]"}.get(token, token)
        for token in re.findall(r"\*\*/|\*\*|.", entry.rstrip("/"))
    )
    return body + ("/.+" if entry.endswith("/") else "" if re.search(r"[*?][^/]*$", entry) else "(/.+)?")


def test_overlap_agrees_with_trying_every_path():
    rng = random.Random(0)
    names = ["a", "b", "aa", "ab", "ba", "bb"]
    paths = ["/".join(each) for depth in (1, 2, 3, 4) for each in itertools.product(names, repeat=depth)]
    entries = {
        "/".join(rng.choices(["a", "b", "ab", "*", "?", "a*", "*b", "**"], k=rng.randint(1, 2))) for _ in range(99)
    }
    entries = sorted(entries | {entry + "/" for entry in entries if "**" not in entry})
    named = {entry: set(filter(re.compile(reference(entry)).fullmatch, paths)) for entry in entries}
    patterns = list(map(read_entry, entries))
    owners = Owners(enumerate(patterns))
    for (index, one), (other_index, other) in itertools.product(enumerate(entries), repeat=2):
        expected = bool(named[one] & named[other])
        assert overlap(patterns[index], patterns[other_index]) == expected, (one, other)
        assert bool(owners.clash(patterns[index], 1 << other_index)) == expected, (one, other)


@pytest.mark.parametrize(
    "form", ["src/{}/", "tests/test_{}_*.py", "**/x{}y*.py", "src/*/m{}/*.py", "**/*_{}.md", "**/m{}/*.py"]
)
def test_a_wide_plan_compares_few_pairs(form, monkeypatch):
    compared = []
    monkeypatch.setattr("guard.plans.ownership.owners.overlap", lambda *both: compared.append(both) or overlap(*both))
    jobs = [job(f"t{number}", owns=[form.format(number)]) for number in range(1500)]
    assert raised(plan_yaml(*jobs, job("twin", owns=[form.format(7)]))) == [("ownership", 1501 * 7 + 1)]
    assert len(compared) < 1500 * 10


def test_a_chain_of_ten_thousand():
    jobs = [job(f"t{number}", owns=["src/"], dependsOn=[f"t{number + 1}"]) for number in range(9_999)]
    assert raised(plan_yaml(*jobs, job("t9999"))) == []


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


def test_plan_check_knows_the_other_plans(repo):
    repo.put({PLAN: plan_yaml(), "copy.plan.yaml": plan_yaml()})
    assert "of copy.plan.yaml" in repo.guard("plan", "check", PLAN, code=1).out


def test_a_linked_plan_is_checked_when_its_target_changes(repo):
    repo.save({PLAN: Symlink("real.txt"), "real.txt": plan_yaml()})
    repo.add({"real.txt": plan_yaml(job(tier="opus"))})
    assert repo.rules("--staged") == ["plan-tier"]
    repo.git("rm", "-qf", "real.txt")
    assert repo.rules("--staged") == repo.rules() == ["plan-yaml"]


def test_ownership_sees_through_links_and_knows_files(repo):
    repo.put({"README.md": "", "src/a": "", "lib": Symlink("src"), PLAN: pair({"owns": ["lib/a"]}, {"owns": ["src/"]})})
    assert repo.rules() == ["plan-ownership"]
    repo.put({PLAN: pair({"owns": ["README.md"]}, {"owns": ["**/*.py"]})})
    assert repo.rules() == []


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
