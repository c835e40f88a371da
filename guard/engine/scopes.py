"""Choosing the scope that a user asked for: some paths, the staged content, or a range of commits."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from guard.core.errors import UsageError
from guard.core.files import relative_to
from guard.repo.git import Repo
from guard.repo.history.commits import History
from guard.repo.scope import Scope
from guard.repo.snapshots.disk import Folder
from guard.repo.snapshots.worktree import WorkTree, work_tree
from guard.repo.staged import Staged
from guard.skills.find import SKILL_FILE


class Place(NamedTuple):
    """The repository or plain folder that some paths lie in."""

    repo: Repo | None
    root: str
    named: list[str]  # the paths, from the root


def of_staged() -> Scope:
    staged = Staged(Repo.require("--staged"))
    return Scope(staged.snapshot, changes=staged.changes)


def of_range(commits: str) -> Scope:
    return Scope.of_history(History.of_range(Repo.require("--range"), commits))


def on_disk(place: Place) -> Scope:
    named = place.named or None
    if not place.repo:
        tops = sorted({path.partition("/")[0] for path in place.named})
        return Scope(Folder(place.root, tops or [""]), named)
    tree = work_tree(place.repo)
    # Passing an ignored path that was asked for by name would be a pass without a check.
    ignored = [path for path in place.named if not tree.get(path) and not tree.is_folder(path)]
    if ignored:
        tree = WorkTree(place.repo, forced=ignored)
    return Scope(tree, named)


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
    while folder != repo.root:
        if os.path.lexists(os.path.join(folder, ".git")):
            return False
        folder = os.path.dirname(folder)
    return True


def _plain_root(here: str, common: str) -> str:
    if relative_to(here, common) is not None:
        return here
    if os.path.exists(os.path.join(common, SKILL_FILE)):
        return os.path.dirname(common)  # one folder up, a skill's folder keeps its name
    return common
