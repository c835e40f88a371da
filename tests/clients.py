"""Claude Code and Codex with a cleared environment, a throw-away home, a dummy key and a mock model."""

import os
import shlex
from pathlib import Path

from mock_model import Call
from support import Sandbox

NAMES = ("claude", "codex")
_KEPT = ("HOME", "PATH", "SYSTEMROOT")  # of the sandbox's own environment, with its settings for git

_CODEX_CONFIG = """\
model = "mock-default"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"
features.plugins = false
features.apps = false

[model_providers.mock]
name = "mock"
base_url = "{url}/v1"
env_key = "MOCK_KEY"
wire_api = "responses"
"""


def with_client(sandbox, program, model):
    """The same folder, where `program` (from the `client` fixture) is first on PATH and has only `model` to talk to.

    The sandbox's home is a throw-away one. Codex's settings are its `.codex/config.toml`, which a test may add to.
    """
    env = {name: value for name, value in sandbox.env.items() if name in _KEPT or name.startswith("GIT_")}
    home = Path(env["HOME"])
    (home / ".codex").mkdir(exist_ok=True)
    (home / "run").mkdir(0o700, exist_ok=True)
    (home / ".codex/config.toml").write_text(_CODEX_CONFIG.format(url=model.url))
    env |= {
        "PATH": os.pathsep.join([str(program.parent), env["PATH"]]),
        "USERPROFILE": str(home),
        "XDG_RUNTIME_DIR": str(home / "run"),  # where Claude Code would look for other sessions of the user's
        "CLAUDE_CODE_TMPDIR": str(home / "run"),
        "LANG": "C.UTF-8",
        "ANTHROPIC_BASE_URL": model.url,
        "ANTHROPIC_API_KEY": "dummy",
        "MOCK_KEY": "dummy",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL": "1",
        # Traffic that no setting has stopped ends at the mock, in `model.strays`.
        "HTTP_PROXY": model.url,
        "HTTPS_PROXY": model.url,
        "NO_PROXY": "127.0.0.1",
    }
    return Sandbox(sandbox.root, env)


def shell(name, command, **how):
    """The step by which a client's model runs a command."""
    if name == "claude":
        return Call("Bash", {"command": command}, **how)
    return Call("exec_command", {"cmd": command}, **how)


def write(name, path, text, **how):
    """The step by which a client's model makes a file."""
    if name == "claude":
        return Call("Write", {"file_path": str(path), "content": text}, **how)
    return shell(name, f"printf %s {shlex.quote(text)} > {shlex.quote(str(path))}", **how)
