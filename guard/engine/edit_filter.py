"""Whether an edited file may concern a guard. An agent asks after every edit, so neither git nor a parser is used."""

import os

from guard.config.model import LOCK_FILE, NAME, Config
from guard.config.plan_files import YAML_SUFFIXES, may_be_plan
from guard.core.files import read_limited, relative_to
from guard.core.paths import parents
from guard.core.text import decode
from guard.plans.find import MAX_SIZE
from guard.plugins.find import CLAUDE_FOLDER, CODEX_FOLDER, OWN_AGENTS, OWN_COMMANDS
from guard.skills.find import SKILL_FILE, possible_owners

_OWN_NAMES = (SKILL_FILE.lower(), LOCK_FILE, NAME, ".guard.yml")


def may_matter(absolute: str) -> bool:
    """A wrong yes costs only time, since the guards decide for themselves."""
    root = _root_above(absolute)
    path = relative_to(root, absolute) or ""
    name = os.path.basename(absolute).lower()
    if ".git" in path.split("/"):
        return False
    if name in _OWN_NAMES or Config().scratch_root(path):
        return True
    if any(_exists(root, folder, SKILL_FILE) for folder in possible_owners(path)):
        return True
    if name.endswith(YAML_SUFFIXES) and may_be_plan(path, _content(absolute), Config()):
        return True
    if name.endswith((".md", ".json")) and _may_be_in_plugin(root, path):
        return True
    if name.endswith(".md") and _may_be_read(_content(absolute)):
        return True
    return _may_be_declared(root, path)


def _root_above(absolute: str) -> str:
    """That of the repository, or else of the disk."""
    folder = os.path.dirname(absolute)
    while not _exists(folder, ".git") and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
    return folder


def _may_be_in_plugin(root: str, path: str) -> bool:
    if OWN_AGENTS in path or OWN_COMMANDS in path:
        return True
    return any(_exists(root, folder, CLAUDE_FOLDER) or _exists(root, folder, CODEX_FOLDER) for folder in parents(path))


def _may_be_read(markdown: bytes) -> bool:
    """As a catalog, or as the file that a SKILL.md links to."""
    if b"guard:" in markdown and b"catalog" in markdown:
        return True
    return markdown.startswith(b"---") and b"\nname:" in markdown


def _may_be_declared(root: str, path: str) -> bool:
    """By the lock as a script that a skill runs, or by a config as a plan, a catalog, a schema or scratch."""
    if path in decode(_content(os.path.join(root, LOCK_FILE))):
        return True
    config = "".join(decode(_content(os.path.join(root, folder, NAME))) for folder in parents(path)).lower()
    *folders, name = path.lower().split("/")
    if "include" in config and name.endswith(YAML_SUFFIXES):
        return True
    if "roots" in config and any(folder in config for folder in folders):
        return True
    return name in config


def _exists(*parts: str) -> bool:
    return os.path.lexists(os.path.join(*parts))


def _content(path: str) -> bytes:
    if not os.path.isfile(path):
        return b""
    return read_limited(path, MAX_SIZE) or b""
