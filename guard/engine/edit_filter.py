"""Whether an edited file may concern a guard. An agent asks after every edit, so neither git nor a parser is used."""

import os

from guard.config.model import NAME, Config
from guard.config.plan_files import YAML_SUFFIXES, may_be_plan
from guard.core.files import read_limited
from guard.plans.find import MAX_SIZE
from guard.plugins.find import CLAUDE_FOLDER, CODEX_FOLDER, OWN_AGENTS, OWN_COMMANDS
from guard.skills.find import LOCK_FILE, SKILL_FILE


def may_matter(path: str) -> bool:
    """`path` is absolute. A wrong yes costs only time, since the guards decide for themselves."""
    name = os.path.basename(path).lower()
    slashed = path.replace(os.sep, "/")
    if name in (SKILL_FILE.lower(), LOCK_FILE, NAME):
        return True
    if Config().scratch_root(slashed) or _lies_beside(path, SKILL_FILE):
        return True
    if name.endswith(YAML_SUFFIXES):
        return _lies_beside(path, NAME) or may_be_plan(slashed, _content(path), Config())
    if not name.endswith((".md", ".json")):
        return False
    if OWN_AGENTS in slashed or OWN_COMMANDS in slashed or _lies_beside(path, CLAUDE_FOLDER, CODEX_FOLDER):
        return True
    return name.endswith(".md") and _may_be_read(_content(path))


def _may_be_read(markdown: bytes) -> bool:
    """As a catalog, or as the file that a SKILL.md links to."""
    if b"guard:" in markdown and b"catalog" in markdown:
        return True
    return markdown.startswith(b"---") and b"\nname:" in markdown


def _lies_beside(path: str, *names: str) -> bool:
    """Whether a folder above the path holds one of these, up to the root of the repository or else of the disk."""
    folder = os.path.dirname(path)
    while not _holds(folder, *names):
        if _holds(folder, ".git") or folder == os.path.dirname(folder):
            return False
        folder = os.path.dirname(folder)
    return True


def _holds(folder: str, *names: str) -> bool:
    return any(os.path.lexists(os.path.join(folder, name)) for name in names)


def _content(path: str) -> bytes:
    if not os.path.isfile(path):
        return b""
    return read_limited(path, MAX_SIZE) or b""
