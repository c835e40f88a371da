"""The working tree for a check of a few paths, for which git looks at a few folders and not at all of them."""

import os
from collections.abc import Sequence
from functools import cached_property

from guard.core.paths import is_within
from guard.repo.git import Repo
from guard.repo.listing import LINK, Entry, Listing
from guard.repo.snapshots.disk import entry_on_disk
from guard.repo.snapshots.index import Index
from guard.repo.snapshots.worktree import WorkTree


class NearTree(WorkTree):
    """Gives the answers of the whole working tree, which it lists only for a question that needs it.

    The exception is `links`: outside the `near` paths, it has those that git tracks.
    """

    def __init__(self, repo: Repo, near: Sequence[str]) -> None:
        self._staged = Index(repo)
        super().__init__(repo, near, self._staged)
        self._near = near
        self._afar: dict[str, Entry | None] = {}

    @cached_property
    def _whole(self) -> WorkTree:
        return WorkTree(self.repo)

    def _is_near(self, path: str) -> bool:
        return any(is_within(path, near) for near in self._near)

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
        if not staged and not on_disk:
            return None
        if staged and on_disk and staged.mode == on_disk.mode:
            return on_disk
        return self._whole.get(path)

    def is_folder(self, path: str) -> bool:
        is_listed = super().is_folder(path)
        folder = os.path.join(self.root, path)
        is_on_disk = os.path.isdir(folder) and not os.path.islink(folder)
        if self._is_near(path) or is_listed == is_on_disk:
            return is_listed
        return self._whole.is_folder(path)

    def under(self, path: str) -> list[Entry]:
        if self._is_near(path) or not self.is_folder(path):
            return super().under(path)
        return self._whole.under(path)

    def containing(self, *texts: str) -> list[Entry]:
        return self._whole.containing(*texts)

    def ending_below(self, folder: str, suffix: str) -> list[Entry]:
        if not self._is_near(folder):
            return self._whole.ending_below(folder, suffix)
        return [entry for entry in super().containing(suffix + "\0") if is_within(entry.path, folder)]

    @property
    def listing(self) -> Listing:
        return self._whole.listing

    def _link(self, path: str) -> Entry | None:
        entry = self.get(path)
        if entry and entry.mode == LINK:
            return entry
        return None
