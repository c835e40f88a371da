"""The working tree for a check of a few paths, for which git looks at a few folders and not at all of them."""

import os
from collections.abc import Collection, Iterator, Sequence

from guard.core import startup
from guard.core.files import relative_to
from guard.core.paths import folder_of, is_within, is_within_any, join
from guard.repo.git import Repo
from guard.repo.listing import LINK, Entry, Listing
from guard.repo.snapshots.conversion import MAX_PATHSPECS
from guard.repo.snapshots.disk import entry_on_disk, is_real_folder, read_if_as_stored
from guard.repo.snapshots.disk_diff import DiskDiff
from guard.repo.snapshots.index import Index
from guard.repo.snapshots.near_diff import NearDiff
from guard.repo.snapshots.snapshot import one_level_below
from guard.repo.snapshots.worktree import WorkTree

_MOST_PARTS = 3  # for each, git loads its whole index twice


class NearTree(WorkTree):
    """Gives the answers of the whole working tree, which it lists only for a question that needs it.

    The exception is `links`: outside the `near` paths, it has those that git tracks.
    """

    def __init__(
        self,
        repo: Repo,
        near: Sequence[str],
        parents: Collection[str] = (),
        name: str = "",
        edited: Collection[str] = (),
    ) -> None:
        """Git also looks at each `PARENT/*/NAME`, for `in_subfolders`. The `edited` paths are taken from the disk."""
        self._staged: Index = startup.take_started(startup.INDEX, repo.root) or Index(repo)
        self._near = set(near)
        self._nearby = NearDiff(self._staged, near, parents, name, edited)
        self._afar: dict[str, Entry | None] = {}
        self._parts: dict[str, WorkTree] = {}
        super().__init__(repo, self._nearby, self._staged)

    @property
    def _whole(self) -> WorkTree:
        if "" not in self._parts:
            self._parts[""] = WorkTree(self.repo)
        return self._parts[""]

    def _around(self, path: str) -> WorkTree:
        """A tree for which git has looked at this path. After a few of those, it looks at everything."""
        for part, tree in self._parts.items():
            if is_within(path, part):
                return tree
        is_plain = path and relative_to(self.root, os.path.normpath(os.path.join(self.root, path))) == path
        if not is_plain or len(self._parts) == _MOST_PARTS:  # git refuses a path that leaves the root
            return self._whole
        self._parts[path] = WorkTree(self.repo, DiskDiff(self.repo, [path]), self._staged)
        return self._parts[path]

    def _is_near(self, path: str) -> bool:
        return is_within_any(path, self._near)

    def keep_searches(self) -> None:
        self._staged.keep_searches()

    def get(self, path: str) -> Entry | None:
        if self._is_near(path):
            return super().get(path)
        if path not in self._afar:
            self._afar[path] = self._look_up(path)
        return self._afar[path]

    def _look_up(self, path: str) -> Entry | None:
        staged = self.index.get(path)
        on_disk = entry_on_disk(self.root, path)
        is_repository = path and os.path.lexists(os.path.join(self.root, path, ".git"))
        if not (staged or on_disk or is_repository):
            return None
        if staged and on_disk and staged.mode == on_disk.mode and is_real_folder(self.root, folder_of(path)):
            return on_disk
        return self._around(path).get(path)

    def _read_files(self, files: list[Entry], limit: int) -> Iterator[tuple[Entry, bytes | None]]:
        """Git has not compared those afar. Most have the very bytes that are staged, and need no process."""
        others = []
        for file in files:
            data = self._if_unedited_afar(file.path, limit)
            if data is None:
                others.append(file)
            else:
                yield file, data
        yield from super()._read_files(others, limit)

    def _if_unedited_afar(self, path: str, limit: int) -> bytes | None:
        staged = self.index.get(path)
        if not staged or path in self.unstaged:
            return None
        return read_if_as_stored(self.repo, staged, limit)

    def is_folder(self, path: str) -> bool:
        is_listed = super().is_folder(path)
        if not path or self._is_near(path):
            return is_listed
        is_on_disk = is_real_folder(self.root, path)
        if not is_listed and not is_on_disk:
            return False
        if is_listed and is_on_disk and self.tracks(_first_below(self.root, path)):
            return True
        return self._around(path).is_folder(path)

    def under(self, path: str) -> list[Entry]:
        if self._is_near(path):
            return super().under(path)
        if self.is_folder(path):
            return self._around(path).under(path)
        return list(filter(None, [self.get(path)]))

    def containing(self, *texts: str) -> list[Entry]:
        return self._whole.containing(*texts)

    def in_subfolders(self, folders: Collection[str], name: str) -> list[Entry]:
        """Git compares those that it tracks. Only the others, and those that differ, are looked up one by one."""
        afar = [folder for folder in folders if not self._is_near(folder)]
        if len(afar) > MAX_PATHSPECS:
            return self._whole.in_subfolders(folders, name)
        edited = self._nearby.edited_elsewhere(afar, name)
        listed = one_level_below(super().containing(name.lower() + "\0"), folders, name)
        found = [entry for entry in listed if entry.path not in edited]
        known = {entry.path for entry in found}
        for folder in afar:
            prefix = folder and folder + "/"
            on_disk = {f"{prefix}{child}/{name}" for child in self._names_in(folder)}
            found += filter(None, map(self.get, sorted(on_disk - known)))
        return found

    def _names_in(self, folder: str) -> list[str]:
        """A sparse checkout may lack the folder."""
        if not is_real_folder(self.root, folder):
            return []
        return os.listdir(os.path.join(self.root, folder))

    @property
    def listing(self) -> Listing:
        return self._whole.listing

    def _link(self, path: str) -> Entry | None:
        entry = self.get(path)
        if entry and entry.mode == LINK:
            return entry
        return None


def _first_below(root: str, folder: str) -> str:
    """Some file in a folder, or an empty folder, found without listing the rest."""
    while True:
        with os.scandir(os.path.join(root, folder)) as children:
            child = next(children, None)
        if child is None:
            return folder
        if not child.is_dir(follow_symlinks=False):
            return join(folder, child.name)
        folder = join(folder, child.name)
