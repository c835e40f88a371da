"""The Action and the recipes of docs/ci.md, with their scripts run as a CI runner runs them."""

import json
import re
import shutil
import sys

import pytest
import yaml
from manual import file_shown
from support import KILN, NOTES, PROJECT, skill_md

INSTALL, CHECK = yaml.safe_load((PROJECT / "action.yml").read_text())["runs"]["steps"]
LENIENT = "rules: {skill-frontmatter: 'off'}\n"


def bash(repo, script, code=0):
    return repo.call(shutil.which("bash"), "-eo", "pipefail", "-c", script, code=code)


def program(path, script):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!{shutil.which('sh')}\n{script}\n")
    path.chmod(0o755)


def test_the_workflows_pass_actionlint(repo, tool):
    recipe = file_shown(".github/workflows/guard.yml").replace("OWNER/guard@COMMIT", "./")
    own = {name: (PROJECT / name).read_text() for name in ("action.yml", ".github/workflows/ci.yml")}
    repo.put({".github/workflows/guard.yml": recipe, **own})
    assert repo.call(str(tool("actionlint"))).out == ""


@pytest.fixture
def temp(repo):
    """The runner's own folder, with guard installed in it, and the variables of a push to a branch."""
    folder = repo.at("../temp").root
    program(folder / "guard/bin/guard", f'exec "{sys.executable}" -m guard "$@"')
    repo.env |= dict.fromkeys([*CHECK["env"], "GITHUB_BASE_REF"], "")
    repo.env |= {"RUNNER_TEMP": str(folder), "GITHUB_STEP_SUMMARY": str(folder / "summary.md")}
    repo.env |= {"GITHUB_REF": "refs/heads/side", "DEFAULT_BRANCH": "main"}
    return folder


@pytest.fixture
def head(repo):
    """Of a branch that adds a skill and scratch and deletes the scratch again, on a base with an old fault."""
    repo.with_remote().save({"old/SKILL.md": "broken"})
    repo.publish()
    repo.git("checkout", "-qb", "side")
    repo.save({NOTES: "private", KILN: skill_md(more="allowed-tools: Read\n")})
    repo.git("rm", "-q", NOTES)
    return repo.save()


@pytest.mark.parametrize(
    ("event", "rules"),
    [
        pytest.param({"GITHUB_BASE_REF": "main", "PULL_HEAD": "side"}, ["scratch-committed"], id="a pull request"),
        pytest.param({"PULL_BASE": "main", "PULL_HEAD": "side"}, ["scratch-committed"], id="a review"),
        pytest.param({"BEFORE": "HEAD~"}, [], id="a push"),
        pytest.param({"BEFORE": "0" * 40}, ["scratch-committed"], id="a new branch"),
        pytest.param(
            {"BEFORE": "1" * 40, "GITHUB_REF": "refs/heads/main"},
            ["scratch-committed", "skill-frontmatter"],
            id="a force push to the default branch",
        ),
        pytest.param({}, ["skill-frontmatter"], id="a schedule"),
    ],
)
def test_the_action_checks_the_commits_of_the_event(repo, temp, head, event, rules):
    repo.git("tag", "origin/main")
    repo.env |= {"SARIF": "../out.sarif", **event}
    out = bash(repo, CHECK["run"], code=int(bool(rules))).out
    assert re.findall(r"title=([\w-]+)", out) == rules
    assert [each["ruleId"] for each in json.loads(repo.read("../out.sarif"))["runs"][0]["results"]] == rules


@pytest.mark.parametrize(
    ("commits", "code"),
    [
        pytest.param("", 3, id="the default range"),
        pytest.param("origin/main..HEAD", 3, id="a range that ends at the checkout"),
        pytest.param("origin/main...side", 1, id="a range that ends at the head"),
    ],
)
def test_the_action_fails_where_the_target_branch_is_checked_out(repo, temp, head, commits, code):
    repo.git("checkout", "-q", "main")
    repo.env |= {"GITHUB_BASE_REF": "main", "PULL_HEAD": head, "RANGE": commits}
    assert ("nothing was checked" in bash(repo, CHECK["run"], code).out) == (code == 3)


@pytest.mark.parametrize(("strict", "code"), [("false", 0), ("true", 1), ("True", 1), ("yes", 2)])
def test_no_spelling_of_strict_is_silently_off(repo, temp, strict, code):
    repo.put({NOTES: "not ignored"})
    repo.env["STRICT"] = strict
    bash(repo, CHECK["run"], code)


def test_a_failed_check_has_its_summary_also_with_the_folders_of_windows(repo, temp, head):
    (temp / "guard/bin").rename(temp / "guard/Scripts")
    repo.env["GITHUB_BASE_REF"] = "main"
    bash(repo, CHECK["run"], code=1)
    review = repo.guard("skills", "diff", "main..side", "--format", "markdown").out
    assert "kiln" in review and (temp / "summary.md").read_text() == review


def test_a_long_summary_is_cut_at_the_end_of_a_line(repo, temp):
    line = "- é" * 20 + "\n"
    (temp / "long.md").write_text(line * 20_000)
    program(temp / "guard/bin/guard", 'if [ "$1" = skills ]; then cat "$RUNNER_TEMP/long.md"; fi')
    repo.env["RANGE"] = "a..b"
    bash(repo, CHECK["run"])
    summary = (temp / "summary.md").read_bytes()
    assert 900_000 < len(summary) < 1 << 20
    assert b"cut short" in summary[:100] and summary.decode().endswith("\n" + line)


def test_the_action_installs_with_the_python_of_windows(repo, temp):
    """Its `python3` fails, and its environments have Scripts in place of bin."""
    shutil.rmtree(temp / "guard")
    program(temp / "path/python3", "exit 49")
    repo.env |= {"PATH": str(temp / "path"), "GITHUB_ACTION_PATH": "the action"}
    assert "needs Python" in bash(repo, INSTALL["run"], code=3).out
    program(temp / "path/python", "exit 0")
    program(temp / "guard/Scripts/python", 'echo "$@"')
    assert "pip install --quiet the action" in bash(repo, INSTALL["run"]).out


@pytest.fixture(params=["GitHub", "GitLab"])
def recipe(request, repo, temp, head):
    """Runs a recipe for a request to merge into main."""

    def on_github(code):
        _, config, _ = yaml.safe_load(file_shown(".github/workflows/guard.yml"))["jobs"]["guard"]["steps"]
        repo.env |= {"GITHUB_BASE_REF": "main", "CONFIG": str(temp / "guard.yaml")}
        return bash(repo, config["run"] + CHECK["run"], code).out

    def on_gitlab(code):
        _, *script = yaml.safe_load(file_shown(".gitlab-ci.yml"))["guard"]["script"]
        repo.env |= {"CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main", "CI_COMMIT_SHA": "HEAD"}
        return repo.call("sh", "-ec", "\n".join(script), code=code).out

    return {"GitHub": on_github, "GitLab": on_gitlab}[request.param]


def test_a_request_cannot_weaken_its_own_check(repo, recipe):
    repo.save({".guard.yaml": LENIENT, KILN: "broken"})
    said = recipe(1)
    assert NOTES in said and "skill-frontmatter" in said


@pytest.mark.parametrize(("config", "code"), [(LENIENT, 0), ("exlcude: [vendor/]\n", 2)], ids=["sound", "mistaken"])
def test_a_request_cannot_bring_a_config_that_stops_later_checks(repo, recipe, config, code):
    repo.git("reset", "-q", "--hard", "main")
    repo.save({".guard.yaml": config})
    recipe(code)


def test_the_config_is_that_of_the_target_branch_today(repo, recipe):
    repo.save({".notes/a.md": "private"})
    repo.git("checkout", "-q", "main")
    repo.save({".guard.yaml": "scratch: {roots: [.notes]}\n"})
    repo.publish()
    repo.git("checkout", "-q", "side")
    assert ".notes/a.md" in recipe(1)


def test_a_config_that_git_cannot_show_is_no_pass(repo, recipe):
    repo.git("checkout", "-q", "main")
    repo.save({".guard.yaml": LENIENT})
    repo.publish()
    blob = repo.git("rev-parse", "HEAD:.guard.yaml")
    repo.git("checkout", "-q", "HEAD~")
    (repo.root / ".git/objects" / blob[:2] / blob[2:]).unlink()
    recipe(128)
