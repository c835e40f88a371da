"""Choosing the scope that a user asked for: some paths, the staged content, or a range of commits."""

import os
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from guard.config.model import NAME
from guard.core import startup
from guard.core.errors import UsageError
from guard.core.files import relative_to
from guard.core.paths import folder_of, join, parents
from guard.engine.guards import FOR_A_SKILL, for_the_whole
from guard.plugins.find import CLAUDE_FOLDER, CODEX_FOLDER
from guard.repo.git import Repo, required
from guard.repo.history.commits import History
from guard.repo.scope import Scope
from guard.repo.snapshots.disk import Folder
from guard.repo.snapshots.near import NearTree
from guard.repo.snapshots.worktree import WorkTree, work_tree
from guard.repo.staged import Staged
from guard.skills.find import LOCK_FILE, SKILL_FILE, is_skill_file

_MOST_NEAR = 20  # folders, past which git is as quick to look at everything


class Place(NamedTuple):
    """The repository or plain folder that some paths lie in."""

    repo: Repo | None
    root: str
    named: list[str]  # the paths, from the root


def of_staged(repo: Repo | None) -> Scope:
    staged = Staged(required(repo, "--staged"))
    return Scope(staged.snapshot, changes=staged.changes)


def of_range(repo: Repo | None, commits: str) -> Scope:
    return Scope.of_history(History.of_range(required(repo, "--range"), commits))


def on_disk(place: Place, as_edit: bool = False) -> Scope:
    """An edit answers, as a commit does, only for a clash with a neighbour that it brings."""
    if not place.repo:
        tops = sorted({path.partition("/")[0] for path in place.named})
        return Scope(Folder(place.root, tops or [""]), place.named or None)
    tree = _tree_around(place.repo, place.named, as_edit)
    if any(map(is_skill_file, place.named)):
        startup.import_while(tree.is_looking, FOR_A_SKILL)
    elif not any(place.named):
        startup.import_while(tree.is_looking, for_the_whole(place.repo))
    named = [_as_git_spells_it(tree, path) for path in place.named]
    ignored = _ignored(tree, named)
    if ignored:
        tree = WorkTree(place.repo, forced=ignored)
    if as_edit:
        return Scope(tree, named, unedited=tree.index)
    return Scope(tree, named or None)


def _tree_around(repo: Repo, named: list[str], as_edit: bool) -> WorkTree:
    """A check reads the config, a skill's whole folder and, unless it is of an edit, the SKILL.md of each neighbour."""
    skills = {path: _skill_around(repo.root, path) for path in named}
    near = {skill or path for path, skill in skills.items()}
    if not near or "" in near or len(near) > _MOST_NEAR:
        return work_tree(repo)
    homes = set()
    if not as_edit:
        homes = {folder_of(skill) for skill in skills.values() if skill}
    return NearTree(repo, [*near, NAME, LOCK_FILE], homes, SKILL_FILE)


def _skill_around(root: str, path: str) -> str:
    return _folder_holding(root, path, SKILL_FILE)


def _folder_holding(root: str, path: str, name: str) -> str:
    """The innermost folder below the root that a path is or lies in and that holds this name, or "" if none does."""
    for folder in (path, *parents(path)):
        if folder and os.path.lexists(os.path.join(root, folder, name)):
            return folder
    return ""


def _ignored(tree: WorkTree, named: list[str]) -> list[str]:
    """What git leaves out of these paths, their skills and their links. To pass it would be a pass without a check."""
    if not named:
        return []
    wanted = set(named) - {""}
    links = [link for link in tree.links if not wanted.isdisjoint((link.path, *parents(link.path)))]
    targets = filter(None, (tree.resolve(link.path) for link in links))
    ignored = [path for path in named if not _is_listed(tree, path)]
    for path in (*named, *targets):
        skill = _skill_around(tree.root, path)
        if skill and not tree.get(join(skill, SKILL_FILE)):
            ignored.append(skill)
    return ignored


def _is_listed(tree: WorkTree, path: str) -> bool:
    return bool(tree.get(path)) or tree.is_folder(path)


def _as_git_spells_it(tree: WorkTree, path: str) -> str:
    """On Windows and macOS a path may be typed in another letter case, or with its accents composed otherwise."""
    if _is_listed(tree, path) or not _ignores_case(tree.root):
        return path
    depth = path.count("/") + 1
    spellings = {"/".join(entry.path.split("/")[:depth]) for entry in tree.under("")}
    return min((each for each in spellings if _folded(each) == _folded(path)), default=path)


def _ignores_case(root: str) -> bool:
    return os.path.lexists(os.path.join(root, ".GIT"))


def _folded(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold()


def place_of(path: str, here: str) -> Place:
    """For one absolute path without links, which need not exist yet."""
    folder = os.path.dirname(path)
    while not os.path.isdir(folder):
        folder = os.path.dirname(folder)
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
    return _folder_holding(root, path, ".git")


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
