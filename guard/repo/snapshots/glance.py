"""Comparing a few files on disk with git's index, without git. To look at even one folder, git loads all its index."""

import os
from collections.abc import Collection
from functools import cached_property

from guard.core.paths import join
from guard.repo.git import Repo
from guard.repo.listing import Entry
from guard.repo.snapshots.disk import entry_on_disk, is_real_folder, read_if_as_stored
from guard.repo.snapshots.snapshot import Snapshot

_MOST_NAMES = 200  # past that, git is quicker
_SMALL = 1 << 20  # bytes in a file that is worth hashing


class Glance:
    """At these paths and below them. Where it cannot tell, it answers as if something had changed."""

    def __init__(self, repo: Repo, staged: Snapshot, paths: Collection[str]) -> None:
        self._repo = repo
        self._index = staged
        self._paths = paths
        self._modes = _modes_on_disk(repo.root, paths)

    @property
    def sees_all(self) -> bool:
        """This much is known before git has read its index."""
        return self._modes is not None

    @cached_property
    def has_same_paths(self) -> bool:
        """Whether the disk has the staged paths with their modes, and no others."""
        return self.sees_all and self._modes == {entry.path: entry.mode for entry in self._staged}

    @cached_property
    def differing(self) -> list[Entry]:
        """The staged entries whose bytes may not be those on disk. Ask only if it has the same paths."""
        return [entry for entry in self._staged if read_if_as_stored(self._repo, entry, _SMALL) is None]

    @cached_property
    def _staged(self) -> list[Entry]:
        return [entry for path in self._paths for entry in self._index.under(path)]


def _modes_on_disk(root: str, paths: Collection[str]) -> dict[str, str] | None:
    """None for many files, and for a folder that cannot be read or that is another repository."""
    if len(paths) > _MOST_NAMES:
        return None
    found = list(paths)
    folders = [path for path in paths if is_real_folder(root, path)]
    while folders:
        folder = folders.pop()
        try:
            with os.scandir(os.path.join(root, folder)) as children:
                for child in children:
                    if child.name == ".git" or len(found) >= _MOST_NAMES:
                        return None
                    found.append(join(folder, child.name))
                    if child.is_dir(follow_symlinks=False):
                        folders.append(found[-1])
        except OSError:
            return None
    entries = (entry_on_disk(root, path) for path in found)
    return {entry.path: entry.mode for entry in entries if entry}
