"""Which repository or plain folder the paths that a user names lie in."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from guard.core.errors import UsageError
from guard.core.files import relative_to
from guard.core.paths import parents
from guard.plugins.find import CLAUDE_FOLDER, CODEX_FOLDER
from guard.repo.git import Repo
from guard.skills.find import SKILL_FILE


class Place(NamedTuple):
    """The repository or plain folder that some paths lie in."""

    repo: Repo | None
    root: str
    named: list[str]  # the paths, from the root


def place_of(path: str, here: str, likely: Repo | None = None) -> Place:
    """For one absolute path without links, which need not exist yet. Git is not asked if `likely` holds it."""
    folder = os.path.dirname(path)
    while not os.path.isdir(folder):
        folder = os.path.dirname(folder)
    repo = likely
    if not _holds(repo, folder):
        repo = Repo.find(folder, foreign=True)
    root = repo.root if repo else _plain_root(here, os.path.dirname(path))
    return Place(repo, root, [relative_to(root, path) or ""])


def locate(paths: Sequence[str]) -> Place:
    """With no paths, the place of the current folder."""
    here = os.getcwd()
    reals = [_real(path) for path in paths]
    common = _common_folder(reals or [here])
    repo = Repo.find()
    for path, real in zip(paths, reals, strict=True):
        refuse_escape(repo.root if repo else here, path, real)
    if common != here and not _holds(repo, common):
        repo = Repo.find(common, foreign=True)
    root = repo.root if repo else _plain_root(here, common)
    return Place(repo, root, [relative_to(root, real) or "" for real in reals])


def refuse_escape(root: str, path: str, real: str) -> None:
    if relative_to(root, os.path.abspath(path)) and relative_to(root, real) is None:
        raise UsageError(f"{path} leads out of {root} through a link; name its target, if you mean that")


def _real(path: str) -> str:
    """Without links, except that a linked file stays itself."""
    if not os.path.lexists(path):
        raise UsageError(f"{path} does not exist")
    if os.path.isdir(path):
        return os.path.realpath(path)
    if not os.path.isfile(path) and not os.path.islink(path):
        raise UsageError(f"{path} is neither a file nor a folder")
    folder, name = os.path.split(os.path.abspath(path))
    return os.path.join(os.path.realpath(folder), name)


def _common_folder(paths: list[str]) -> str:
    folders = [path if os.path.isdir(path) else os.path.dirname(path) for path in paths]
    try:
        return os.path.commonpath(folders)
    except ValueError:
        raise UsageError("these paths are on different drives; check them one at a time") from None


def _holds(repo: Repo | None, folder: str) -> bool:
    """Whether the folder lies in this repository, with no submodule or other repository in between."""
    if not repo or relative_to(repo.root, folder) is None:
        return False
    return not nested_repository(repo.root, relative_to(repo.root, folder) or "")


def nested_repository(root: str, path: str) -> str:
    """The innermost submodule or other repository that a path is or lies in, or "" if it is the root's own."""
    return folder_holding(root, path, ".git")


def _plain_root(here: str, common: str) -> str:
    if relative_to(here, common) is not None:
        return here
    plugin = _plugin_around(common)
    if plugin:
        return plugin
    if os.path.exists(os.path.join(common, SKILL_FILE)):
        return os.path.dirname(common)  # one folder up, a skill's folder keeps its name
    return common


def _plugin_around(folder: str) -> str | None:
    """A plugin's paths start from the folder that holds its manifest's."""
    while not any(os.path.isdir(os.path.join(folder, name)) for name in (CLAUDE_FOLDER, CODEX_FOLDER)):
        if folder == os.path.dirname(folder):
            return None
        folder = os.path.dirname(folder)
    return folder


def folder_holding(root: str, path: str, name: str) -> str:
    """The innermost folder below the root that a path is or lies in and that holds this name, or "" if none does."""
    for folder in (path, *parents(path)):
        if folder and os.path.lexists(os.path.join(root, folder, name)):
            return folder
    return ""
