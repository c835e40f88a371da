"""Small plugins and marketplaces, as files to put in a repository."""

import json

from support import KILN, skill_md

MANIFEST = ".claude-plugin/plugin.json"
CODEX_MANIFEST = ".codex-plugin/plugin.json"
MARKETPLACE = ".claude-plugin/marketplace.json"
HOOKS = "hooks/hooks.json"
ROOT = "${CLAUDE_PLUGIN_ROOT}"
AGENT = ".claude/agents/stoker.md"


def as_json(fields):
    """One field a line. A field that is set to `...` is left out."""
    return json.dumps({key: value for key, value in fields.items() if value is not ...}, indent=2)


def plugin(**fields):
    return {KILN: skill_md(), MANIFEST: as_json({"name": "pottery", **fields})}


def entry(**fields):
    return json.loads(as_json({"name": "pottery", "source": "./", **fields}))


def marketplace(*entries, **fields):
    return {MARKETPLACE: as_json({"name": "studio", "owner": {"name": "Studio"}, "plugins": entries, **fields})}


def events(command, **fields):
    return {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": command, **fields}]}]}


def hook(command, **fields):
    return plugin() | {HOOKS: as_json({"hooks": events(command, **fields)})}


def agent(description="Feeds the fire.", more="", name="stoker"):
    return skill_md(name, description, more)


def moved(files, folder):
    return {f"{folder}/{path}": text for path, text in files.items()}


def verdicts(repo, *args):
    return [f"{each['severity']} {each['rule']}" for each in repo.findings("--only", "plugins", *args)]
