"""The scope of a check of files on disk, and how much of the working tree git has to look at for it."""

import os
import unicodedata
from collections.abc import Iterable

from guard.config.model import LOCK_FILE, NAME
from guard.core import startup
from guard.core.paths import folder_of, is_within_any, join
from guard.engine.guards import FOR_A_SKILL, FOR_AN_EDITED_SKILL, for_the_whole
from guard.engine.places import Place, folder_holding
from guard.repo.git import Repo
from guard.repo.scope import Scope
from guard.repo.snapshots.disk import Folder
from guard.repo.snapshots.disk_diff import DiskDiff
from guard.repo.snapshots.near import NearTree
from guard.repo.snapshots.worktree import WorkTree, work_tree
from guard.skills.find import SKILL_FILE, is_skill_file

_MOST_NEAR = 20  # folders, past which git is as quick to look at everything


def on_disk(place: Place, as_edit: bool = False) -> Scope:
    """An edit answers, as a commit does, only for a clash with a neighbour that it brings."""
    if not place.repo:
        tops = sorted({path.partition("/")[0] for path in place.named})
        return Scope(Folder(place.root, tops or [""]), place.named or None)
    tree = _tree_around(place.repo, place.named, as_edit)
    startup.import_while(tree.is_looking, _modules_for(place.repo, place.named, as_edit))
    named = [_as_git_spells_it(tree, path) for path in place.named]
    ignored = _ignored(tree, named)
    if ignored:
        tree = WorkTree(place.repo, DiskDiff(place.repo, forced=ignored))
    if as_edit:
        return Scope(tree, named, unedited=tree.index)
    return Scope(tree, named or None)


def _modules_for(repo: Repo, named: list[str], as_edit: bool) -> Iterable[str]:
    has_a_skill = any(map(is_skill_file, named))
    if has_a_skill and as_edit:
        return FOR_AN_EDITED_SKILL
    if has_a_skill:
        return FOR_A_SKILL
    if as_edit or any(named):
        return ()
    return for_the_whole(repo)


def _tree_around(repo: Repo, named: list[str], as_edit: bool) -> WorkTree:
    """A check reads the config, a skill's whole folder and, unless it is of an edit, the SKILL.md of each neighbour."""
    skills = {path: _skill_around(repo.root, path) for path in named}
    near = {skill or path for path, skill in skills.items()}
    if not near or "" in near or len(near) > _MOST_NEAR:
        return work_tree(repo)
    if as_edit:
        return NearTree(repo, [*near, NAME, LOCK_FILE], edited=named)
    homes = {folder_of(skill) for skill in skills.values() if skill}
    return NearTree(repo, [*near, NAME, LOCK_FILE], homes, SKILL_FILE)


def _skill_around(root: str, path: str) -> str:
    return folder_holding(root, path, SKILL_FILE)


def _ignored(tree: WorkTree, named: list[str]) -> list[str]:
    """What git leaves out of these paths, their skills and their links. To pass it would be a pass without a check."""
    if not named:
        return []
    wanted = set(named) - {""}
    links = [link for link in tree.links if is_within_any(link.path, wanted)]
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
