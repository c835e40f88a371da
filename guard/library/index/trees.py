"""The snapshot of the disk that a scan reads: a whole source, or a few skills of the repository."""

import os
from functools import cached_property

from guard.core.files import read_limited
from guard.core.paths import is_within, join, parents
from guard.library.index.home import Home
from guard.repo.git import Repo
from guard.repo.listing import Entry, Paths
from guard.repo.snapshots.disk import Folder, OnDisk, blob_id, entry_on_disk
from guard.repo.snapshots.snapshot import Snapshot
from guard.repo.snapshots.worktree import WorkTree, work_tree
from guard.skills.find import ROOT_SKILL_PARTS

_FEW = 20  # skills that are quicker to compare here than git is to load its index
_SMALL = 1 << 20  # bytes in a file of one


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
    """The disk at these skills, given git's index or the working tree itself.

    To look at even one folder git loads its whole index, so it is not asked about skills that are just as staged.
    """
    if isinstance(files, OnDisk):
        return files
    repo = files.repo
    assert repo
    paths = folders - {""}
    if "" in folders:
        paths.update(ROOT_SKILL_PARTS)
    if len(paths) <= _FEW and all(_is_as_staged(repo, path, files.under(path)) for path in paths):
        return _AsStaged(repo, files)
    return WorkTree(repo, sorted(paths), files)


class _AsStaged(OnDisk):
    def __init__(self, repo: Repo, staged: Snapshot) -> None:
        super().__init__(repo.root, repo)
        self._staged = staged

    @cached_property
    def paths(self) -> Paths:
        return self._staged.paths


def _is_as_staged(repo: Repo, path: str, staged: list[Entry]) -> bool:
    """Whether the disk holds these very files there, and nothing else."""
    if not staged:
        return not os.path.lexists(os.path.join(repo.root, path))
    folders = {folder for entry in staged for folder in parents(entry.path) if is_within(folder, path)}
    expected = folders.union(entry.path for entry in staged)
    try:
        for folder in folders:
            names = os.listdir(os.path.join(repo.root, folder))
            if not expected.issuperset(join(folder, name) for name in names):
                return False
        return all(_has_bytes_of(repo, entry) for entry in staged)
    except OSError:
        return False


def _has_bytes_of(repo: Repo, entry: Entry) -> bool:
    on_disk = entry_on_disk(repo.root, entry.path)
    if not entry.is_file or not on_disk or on_disk.mode != entry.mode:
        return False
    data = read_limited(os.path.join(repo.root, entry.path), _SMALL)
    return data is not None and blob_id(repo, len(data), [data]) == entry.oid
