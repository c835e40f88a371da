"""The Action and the GitLab recipe."""

import json
import re
import sys

import pytest
import yaml
from manual import file_shown
from support import NOTES, PROJECT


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
