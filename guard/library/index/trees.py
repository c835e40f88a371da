"""The snapshot of the disk that a scan reads: a whole source, or a few skills of the repository."""

import os
from functools import cached_property

from guard.library.index.home import Home
from guard.repo.git import Repo
from guard.repo.listing import Paths
from guard.repo.snapshots.disk import Folder, OnDisk
from guard.repo.snapshots.disk_diff import DiskDiff
from guard.repo.snapshots.glance import Glance
from guard.repo.snapshots.snapshot import Snapshot
from guard.repo.snapshots.worktree import WorkTree, work_tree
from guard.skills.find import ROOT_SKILL_PARTS


def open_tree(home: Home, source: str) -> OnDisk:
    root = home.absolute(source)
    if home.repo and root == home.repo.root:
        return work_tree(home.repo)
    if not os.path.isdir(root):
        return Folder(root, walked=[])
    if os.path.exists(os.path.join(root, ".git")):
        repo = Repo.find(root, foreign=True)
        if repo:
            return WorkTree(repo)
    return Folder(root)


def tree_around(files: Snapshot, folders: set[str]) -> OnDisk:
    """The disk at these skills, given git's index or the working tree itself."""
    if isinstance(files, OnDisk):
        return files
    repo = files.repo
    assert repo
    paths = folders - {""}
    if "" in folders:
        paths.update(ROOT_SKILL_PARTS)
    glance = Glance(repo, files, paths)
    if glance.has_same_paths and not glance.differing:
        return _AsStaged(repo, files)
    return WorkTree(repo, DiskDiff(repo, sorted(paths)), files)


class _AsStaged(OnDisk):
    def __init__(self, repo: Repo, staged: Snapshot) -> None:
        super().__init__(repo.root, repo)
        self._staged = staged

    @cached_property
    def paths(self) -> Paths:
        return self._staged.paths
