"""pre-commit and prek."""

import json

import pytest
import yaml
from setup.hooking import assert_guarded, refuses_scratch, set_up, stage_of, use, without, written
from support import KILN, PROJECT, skill_md

from guard.engine.guards import NAMES
from guard.setup.managers import runner_config

CONFIG = ".pre-commit-config.yaml"
OURS = "# ours\nrepos:\n- repo: local\n  hooks:\n  - {id: a, name: team, entry: 'true', language: system}  # ours too\n"
TOML = '# ours\n[[repos]]\nrepo = "local"\nhooks = [{id = "a", name = "team", entry = "true", language = "system"}]\n'
ORIGIN = "../site/frugal_guard-0.dist-info/direct_url.json"


@pytest.fixture(autouse=True)
def installed_from_nowhere(repo):
    """`init` names the URL that guard was installed from, which would have the runner fetch other code than this."""
    repo.put({ORIGIN: "{}"})
    repo.env["PYTHONPATH"] = str(repo.root.parent / "site")


def local(**changes):
    hook = {"id": "guard", "name": "guard", "entry": "guard hook runner", "language": "system", "always_run": True}
    fields = {key: value for key, value in (hook | changes).items() if value is not None}
    return yaml.safe_dump({"repos": [{"repo": "local", "hooks": [fields]}]})


@pytest.mark.parametrize(
    ("absent", "name", "text"),
    [
        pytest.param("prek", CONFIG, OURS, id="pre-commit"),
        pytest.param("pre-commit", CONFIG, OURS, id="prek"),
        pytest.param("pre-commit", "prek.toml", TOML, id="prek-toml"),
    ],
)
def test_from_nothing_to_guarded(published, absent, name, text):
    published.git("branch", "older")
    published.put({name: text})
    repo = without(published, absent)
    written(repo)
    assert repo.read(name).startswith(text)
    assert stage_of(repo, "pre-commit")["through"] in {"pre-commit", "prek"} - {absent}
    assert_guarded(repo)
    assert "team" not in repo.call("git", "push").all
    repo.save({KILN: skill_md()})
    repo.guard("skills", "index")
    assert "removed 1 skill" in repo.call("git", "checkout", "-q", "older").all


@pytest.mark.parametrize(
    ("url", "lines"),
    [
        pytest.param("https://me:token@example.com/guard", "repo: https://example.com/guard\n  rev: abc", id="url"),
        pytest.param("file:///home/me/guard", "repo: local", id="folder"),
    ],
)
def test_the_entry_names_only_a_source_that_teammates_can_reach(repo, url, lines):
    repo.put({CONFIG: OURS, ORIGIN: json.dumps({"url": url, "vcs_info": {"commit_id": "abc"}})})
    assert lines in repo.guard("init", code=1).out


def test_the_lines_that_init_prints_work(published):
    published.save({CONFIG: OURS})
    published.save({CONFIG: OURS + published.guard("init", code=1).out.split("\n\n")[1] + "\n"})
    published.guard("init")
    assert_guarded(published)


@pytest.mark.parametrize("runner", ["pre-commit", "prek"])
def test_the_users_install_options_and_guards_own_reach_the_push(published, runner):
    published.save({"ci/hooks.yaml": local(args=["--strict"])})
    published.call(runner, "install", "--allow-missing-config", "--config", "ci/hooks.yaml")
    published.guard("init")
    assert "--skip-on-missing-config" in published.read(".git/hooks/pre-push")
    published.save({KILN: skill_md(body="See [this](gone.md).\n")})
    assert "gone.md" in published.git_fails("push")


def test_plain_hooks_stand_in_until_the_runner_is_there(published):
    published.save({CONFIG: local()})
    without(published, "pre-commit", "prek").guard("init")
    assert refuses_scratch(published)
    published.guard("init")
    assert stage_of(published, "pre-commit")["through"] == "pre-commit"


def test_plain_hooks_fill_in_where_the_runner_refuses_to_install(published):
    published.git("config", "core.hooksPath", ".git/hooks")
    published.save({CONFIG: local()})
    assert "core.hooksPath" in published.guard("init").out
    assert refuses_scratch(published)


@pytest.mark.parametrize("runner", ["pre-commit", "prek", "lefthook"])
def test_the_index_follows_the_edits_that_a_manager_hid_from_the_commit(repo, tool, runner):
    use(repo, tool(runner))
    if runner == "lefthook":
        repo.put({"lefthook.yml": ""})
    else:
        repo.put({CONFIG: local()})
    repo.call(runner, "install")
    set_up(repo)
    repo.add({KILN: skill_md(description="Staged.")})
    repo.put({KILN: skill_md(description="On disk.")})
    repo.git("commit", "-m", "part")
    assert "On disk." in repo.guard("skills", "fetch", "kiln").out


def test_the_runners_own_install_leaves_pushes_unguarded(published):
    published.save({CONFIG: local()})
    published.guard("init")
    published.call("pre-commit", "install", "-f", "--hook-type=pre-push")
    assert "only the first ref" in stage_of(published, "pre-push")["problem"]
    assert "guard doctor" in published.guard("check").err


@pytest.mark.parametrize(
    ("config", "problem"),
    [
        pytest.param(local(stages=["manual"]), "does not lead to guard", id="other-stage"),
        pytest.param("default_stages: [push]\n" + local(), "does not lead to guard", id="other-default-stage"),
        pytest.param(local(args=["--only", "skills"]), "only skills, and not scratch", id="only-skills"),
        pytest.param(local(always_run=None), "always_run", id="only-with-files"),
        pytest.param(local(entry="echo guard hook runner"), "does not lead to guard", id="only-named"),
        pytest.param("repos: []\n# - id: guard\n", "does not lead to guard", id="commented-out"),
    ],
)
def test_doctor_sees_a_config_that_would_not_guard_and_init_mends_it(published, config, problem):
    published.save({CONFIG: config})
    published.call("pre-commit", "install")
    stage = stage_of(published, "pre-commit")
    assert problem in stage["problem"]
    assert stage["fix"] == "guard init --write"
    published.guard("init", "--write")
    published.git("add", CONFIG)
    assert refuses_scratch(published)


def test_doctor_sees_guard_skipped_or_the_runner_gone(published):
    published.save({CONFIG: local()})
    published.call("prek", "install", "--skip", "guard")
    assert "installed without guard's hook" in stage_of(published, "pre-commit")["problem"]
    published.call("prek", "install")
    published.put({".git/hooks/pre-commit": published.read(".git/hooks/pre-commit").replace("PREK=/", "PREK=/gone/")})
    assert "prek is not found" in stage_of(without(published, "prek"), "pre-commit")["problem"]
    published.env["SKIP"] = "a, guard"
    assert stage_of(published, "pre-commit")["fix"] == "unset SKIP"


def test_a_config_that_cannot_be_read_is_named_and_left_alone(repo):
    repo.put({CONFIG: "repos:\n\t- a\n"})
    assert f"{CONFIG}:2:1" in repo.guard("init", "--write", code=2).err
    assert repo.read(CONFIG) == "repos:\n\t- a\n"


def test_doctor_knows_the_manifest():
    manifest = yaml.safe_load((PROJECT / ".pre-commit-hooks.yaml").read_text())
    assert {hook["id"] for hook in manifest} >= {f"guard-{name}" for name in NAMES}
    for hook in manifest:
        [known] = runner_config.entries({"repos": [{"repo": "URL", "hooks": [{"id": hook["id"]}]}]})
        assert ["guard", *known.call.args] == hook["entry"].split()
        assert set(known.stages) == set(hook["stages"]) - {"manual"}
