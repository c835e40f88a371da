"""The working tree for a check of a few paths, for which git looks at a few folders and not at all of them."""

import os
import re
from collections.abc import Collection, Sequence
from functools import cached_property

from guard.core.paths import is_within, join
from guard.core.text import split_nul
from guard.repo.git import Call, Repo
from guard.repo.listing import LINK, Entry, Listing
from guard.repo.snapshots.disk import entry_on_disk
from guard.repo.snapshots.index import Index
from guard.repo.snapshots.snapshot import one_level_below
from guard.repo.snapshots.worktree import WorkTree


class NearTree(WorkTree):
    """Gives the answers of the whole working tree, which it lists only for a question that needs it.

    The exception is `links`: outside the `near` paths, it has those that git tracks.
    """

    def __init__(self, repo: Repo, near: Sequence[str], parents: Collection[str] = (), name: str = "") -> None:
        """Git also starts looking at each `PARENT/*/NAME`, for `in_subfolders`."""
        self._staged = Index(repo)
        super().__init__(repo, near, self._staged)
        self._near = near
        self._name = name
        self._beside = {parent: self._compare_beside(parent) for parent in parents}
        self._edited_beside: dict[str, set[str]] = {}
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

    def in_subfolders(self, folders: Collection[str], name: str) -> list[Entry]:
        """Only a file that is edited, or that git does not track, is looked up by itself."""
        if all(map(self._is_near, folders)):
            return one_level_below(super().containing(name + "\0"), folders, name)
        if name != self._name or not all(folder in self._beside for folder in folders):
            return self._whole.in_subfolders(folders, name)
        staged = one_level_below(self.index.ending(name.lower()), folders, name)
        found: dict[str, Entry | None] = {entry.path: entry for entry in staged}
        for folder in folders:
            on_disk = {f"{join(folder, child)}/{name}" for child in os.listdir(os.path.join(self.root, folder))}
            for path in self._edited_in(folder) | (on_disk - found.keys()):
                found[path] = self.get(path)
        return list(filter(None, found.values()))

    def _compare_beside(self, parent: str) -> Call:
        pattern = join(re.sub(r"[*?\[\\]", r"\\\g<0>", parent), f"*/{self._name}")
        args = ("diff-files", "-z", "--name-only", "--", f":(glob){pattern}")
        return Call(args, self.root, self.repo.env | {"GIT_LITERAL_PATHSPECS": "0"})

    def _edited_in(self, parent: str) -> set[str]:
        if parent not in self._edited_beside:
            self._edited_beside[parent] = set(split_nul(self._beside[parent].output()))
        return self._edited_beside[parent]

    @property
    def listing(self) -> Listing:
        return self._whole.listing

    def _link(self, path: str) -> Entry | None:
        entry = self.get(path)
        if entry and entry.mode == LINK:
            return entry
        return None
