"""What the tests of drift share."""

from support import KILN, skill_files, skill_md

SCRIPT = "skills/kiln/scripts/ramp.sh"
READ = "allowed-tools: Read\n"
FILES = {KILN: skill_md(more=READ), SCRIPT: "ramp\n", **skill_files(glaze="Mixes glaze.", wheel="Throws.")}


def drift(repo):
    return [tuple(each.values()) for each in repo.json("skills", "status", code=None)["drift"]]


def messages(repo, *args):
    """Of the findings about drift."""
    return [each["message"] for each in repo.findings(*args) if each["rule"].startswith("drift-")]


def drift_rules(repo, *args):
    return [rule for rule in repo.rules(*args) if rule.startswith("drift-")]
