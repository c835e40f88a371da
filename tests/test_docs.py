"""The docs' examples do what they show."""

import json
import re
import shutil
import sys

import pytest
import yaml
from support import NOTES, PROJECT

PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").glob("*.md"))]


def blocks(language, pages=PAGES):
    found = (re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text(encoding="utf-8")) for page in pages)
    return [block for each in found for block in each]


def file_shown(name):
    [block] = [block for block in blocks("yaml") if block.startswith(f"# {name}\n")]
    return block


@pytest.mark.parametrize("page", [page for page in PAGES if blocks("console", [page])], ids=lambda page: page.name)
def test_console_sessions(repo, page):
    """Each page starts in a guarded repository that holds the examples. `...` stands for any text."""
    shutil.copytree(PROJECT / "examples", repo.root / "examples")
    repo.git("add", "-A")
    repo.save()
    repo.guard("init")
    for command, shown in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", "".join(blocks("console", [page]))):
        printed = repo.call("bash", "-c", f"exec 2>&1; {command}", code=None).out
        assert re.fullmatch(re.escape(shown).replace(re.escape("..."), ".*"), printed, re.DOTALL), printed


def test_files_and_programs(repo):
    repo.put({".guard.yaml": file_shown(".guard.yaml").replace("ignore-comments: false", "")})
    repo.put({"old/SKILL.md": blocks("markdown")[0]})
    repo.put({"a.plan.yaml": blocks("yaml", [PROJECT / "guard/bundled/plan-delegation/SKILL.md"])[0]})
    assert repo.json("check", "--strict") == {"version": 1, "checked": {"skills": 1, "plans": 1}, "findings": []}
    repo.call(sys.executable, "-c", *blocks("python"))
    assert all(map(json.loads, blocks("json")))


def test_the_rule_reference_is_current(folder):
    assert folder.guard("explain", "--markdown").out == (PROJECT / "docs/rules.md").read_text(encoding="utf-8")


def test_links_between_pages():
    for page in PAGES:
        for target, anchor in re.findall(
            r"\]\(([^)#]*)#?([^)]*)\)", re.sub(r"(?s)```.*?```", "", page.read_text("utf-8"))
        ):
            headings = re.findall(r"(?m)^#+ (.*)", (page.parent / target).read_text("utf-8"))
            assert not anchor or anchor in [each.lower().replace(" ", "-") for each in headings], (page, anchor)


def test_ci_runs_the_readmes_test_command():
    [command] = [block.strip() for block in blocks("sh", PAGES[:1]) if "pytest" in block]
    assert command in (PROJECT / ".ci/run").read_text()


def test_the_workflows_pass_actionlint(repo, tool):
    recipe = file_shown(".github/workflows/guard.yml").replace("OWNER/guard@COMMIT", "./")
    own = {name: (PROJECT / name).read_text() for name in ("action.yml", ".github/workflows/ci.yml")}
    repo.put({".github/workflows/guard.yml": recipe, **own})
    assert repo.call(str(tool("actionlint"))).out == ""


@pytest.fixture
def pull_request(repo):
    """A branch that adds scratch and deletes it again, on a base with an old fault."""
    base = repo.save({"old/SKILL.md": "broken"})
    repo.git("update-ref", "refs/remotes/origin/main", base)
    repo.save({NOTES: "private"})
    repo.git("rm", "-q", NOTES)
    repo.save()
    return base


@pytest.mark.parametrize(
    ("event", "rules"),
    [
        ({"GITHUB_BASE_REF": "main"}, ["scratch-committed"]),
        ({"BEFORE": "HEAD~"}, []),
        ({"BEFORE": "0" * 40}, ["scratch-committed"]),
        ({"BEFORE": "1" * 40, "GITHUB_REF": "refs/heads/main"}, ["scratch-committed", "skill-frontmatter"]),
        ({}, ["skill-frontmatter"]),
    ],
)
def test_the_actions_script(repo, pull_request, event, rules):
    step = yaml.safe_load((PROJECT / "action.yml").read_text())["runs"]["steps"][-1]
    (repo.root.parent / "guard").symlink_to(sys.prefix)
    repo.env |= dict.fromkeys([*step["env"], "GITHUB_BASE_REF"], "") | {"RUNNER_TEMP": str(repo.root.parent)}
    repo.env |= {"GITHUB_REF": "refs/heads/side", "DEFAULT_BRANCH": "main", "SARIF": "../out.sarif", **event}
    out = repo.call("bash", "-eo", "pipefail", "-c", step["run"], code=int(bool(rules))).out
    assert re.findall(r"title=([\w-]+)", out) == rules
    assert [each["ruleId"] for each in json.loads(repo.read("../out.sarif"))["runs"][0]["results"]] == rules


def test_the_gitlab_recipe(repo, pull_request):
    _, *script = yaml.safe_load(file_shown(".gitlab-ci.yml"))["guard"]["script"]
    repo.env |= {"CI_MERGE_REQUEST_DIFF_BASE_SHA": pull_request, "CI_COMMIT_SHA": "HEAD"}
    assert NOTES in repo.call("sh", "-ec", "\n".join(script), code=1).out
