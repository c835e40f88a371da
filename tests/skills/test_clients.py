import pytest
from support import KILN, Symlink, skill_md

from guard.config.model import CLIENTS
from guard.skills import clients

ONLY_COPILOT_LOSES = {
    "long description": skill_md(description="x" * 1025),
    "list as a hint": skill_md(more="argument-hint: [cone]\n"),
    "quoted switch": skill_md(more='user-invocable: "false"\n'),
    "switch set to yes": skill_md(more="disable-model-invocation: yes\n"),
    "no tools": skill_md(more="allowed-tools:\n"),
}


def severities(repo):
    return [each["severity"] for each in repo.findings()]


def test_the_config_takes_the_clients_that_the_table_knows():
    assert set(CLIENTS) == set(clients.NAMES)


@pytest.mark.parametrize("text", ONLY_COPILOT_LOSES.values(), ids=ONLY_COPILOT_LOSES)
def test_what_only_copilot_loses_is_an_error_only_in_its_folder(repo, text):
    repo.put({f".github/{KILN}": text, KILN: text})
    found = repo.findings()
    assert [(each["path"], each["severity"]) for each in found] == [(f".github/{KILN}", "error"), (KILN, "warning")]
    assert all(each["message"].endswith("; Copilot CLI drops the skill") for each in found)


def test_copilot_takes_some_names_that_the_specification_does_not(repo):
    repo.put({f".github/skills/{name}/SKILL.md": skill_md(name, name) for name in ("Big_Kiln", "_kiln", "窑")})
    assert severities(repo) == ["warning", "error", "error"]


@pytest.mark.parametrize(
    ("files", "harmed", "spared"),
    [
        pytest.param({KILN: "\ufeff" + skill_md()}, "gemini", "claude-code, copilot", id="byte-order mark"),
        pytest.param({KILN: skill_md(description="Fires. Modes: slow")}, "copilot", "codex", id="colon"),
        pytest.param({KILN: skill_md(description="Fires.\n  Modes: slow")}, "claude-code", "gemini", id="garbled"),
        pytest.param({KILN: skill_md(body="é").encode("cp1252")}, "codex", "gemini", id="Latin-1"),
        pytest.param({KILN: skill_md(more="description: Again.\n")}, "codex", "gemini", id="description twice"),
        pytest.param({KILN: skill_md(more="a: b\na: c\n")}, "opencode", "codex", id="another key twice"),
        pytest.param({KILN: Symlink("../../real.md"), "real.md": skill_md()}, "codex", "gemini", id="linked file"),
        pytest.param({".claude/" + KILN: "---\ndescription: Fires.\n---\n"}, "opencode", "claude-code", id="no name"),
        pytest.param({".claude/skills/pots/kiln/SKILL.md": skill_md()}, "claude-code", "opencode", id="too deep"),
        pytest.param({".github/" + KILN: skill_md(description="x" * 1025)}, "copilot", "codex", id="long description"),
    ],
)
def test_the_chosen_clients_decide_the_severity(repo, files, harmed, spared):
    repo.put({**files, ".guard.yaml": f"skills: {{clients: [{spared}]}}\n"})
    assert severities(repo) == ["warning"]
    repo.put({".guard.yaml": f"skills: {{clients: [{spared}, {harmed}]}}\n"})
    assert severities(repo) == ["error"]


def test_a_client_that_only_garbles_the_skill_keeps_the_default(repo):
    cut = skill_md("oven", "Bakes to #6")
    repo.put({KILN: skill_md(description="Fires --- slowly"), "skills/oven/SKILL.md": cut})
    repo.put({".guard.yaml": "skills: {clients: [claude-code]}\n"})
    assert severities(repo) == ["warning", "error"]


def test_a_level_in_the_config_outranks_the_clients(repo):
    config = "skills: {clients: [claude-code]}\nrules: {skill-bom: error}\n"
    repo.put({KILN: "\ufeff" + skill_md(), ".guard.yaml": config})
    assert severities(repo) == ["error"]
