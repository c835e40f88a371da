"""The clients that guard can drive."""

import shutil

from guard.core.errors import UsageError
from guard.plans.agents.claude import Claude
from guard.plans.agents.client import Client
from guard.plans.agents.codex import Codex

CLIENTS: dict[str, type[Client]] = {Claude.name: Claude, Codex.name: Codex}
NAMES = tuple(CLIENTS)


def require(name: str) -> str:
    """The path of a client's program. On Windows that can be the `.cmd` file that npm makes."""
    program = shutil.which(name)
    if not program:
        install = f"npm install -g {CLIENTS[name].package}"
        raise UsageError(f"`{name}` is not on PATH. Install it with `{install}`, and sign in")
    return program
