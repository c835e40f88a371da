"""The working tree for a check of a few paths, for which git looks at a few folders and not at all of them."""

import os
import re
from collections.abc import Collection, Sequence
from functools import cached_property

from guard.core.paths import is_within, join
from guard.repo.git import Call, Repo
from guard.repo.listing import LINK, Entry, Listing
from guard.repo.snapshots.disk import entry_on_disk
from guard.repo.snapshots.index import Index
from guard.repo.snapshots.snapshot import one_level_below
from guard.repo.snapshots.worktree import DIFF_FILES, WorkTree


class NearTree(WorkTree):
    """Gives the answers of the whole working tree, which it lists only for a question that needs it.

    The exception is `links`: outside the `near` paths, it has those that git tracks.
    """

    def __init__(self, repo: Repo, near: Sequence[str], parents: Collection[str] = (), name: str = "") -> None:
        """Git also starts looking at each `PARENT/*/NAME`, for `in_subfolders`."""
        self._staged = Index(repo)
        self._near = near
        self._parents = parents
        self._name = name
        self._afar: dict[str, Entry | None] = {}
        super().__init__(repo, near, self._staged)

    def _compare(self, paths: Sequence[str]) -> Call:
        """In one process, since each has to load git's whole index."""
        if not paths:
            return super()._compare(paths)
        wanted = [f":(literal){path}" for path in paths]
        wanted += (":(glob)" + join(_as_glob(parent), f"*/{self._name}") for parent in self._parents)
        return Call((*DIFF_FILES, *wanted), self.root, self.repo.env | {"GIT_LITERAL_PATHSPECS": "0"})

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
        """Git has compared those that it tracks. Only the others are looked up one by one."""
        afar = [folder for folder in folders if not self._is_near(folder)]
        if afar and (name != self._name or not set(afar) <= set(self._parents)):
            return self._whole.in_subfolders(folders, name)
        found = one_level_below(super().containing(name.lower() + "\0"), folders, name)
        known = {entry.path for entry in found}
        for folder in afar:
            prefix = folder and folder + "/"
            on_disk = {f"{prefix}{child}/{name}" for child in os.listdir(os.path.join(self.root, folder))}
            found += filter(None, map(self.get, sorted(on_disk - known)))
        return found

    @property
    def listing(self) -> Listing:
        return self._whole.listing

    def _link(self, path: str) -> Entry | None:
        entry = self.get(path)
        if entry and entry.mode == LINK:
            return entry
        return None


def _as_glob(path: str) -> str:
    return re.sub(r"[*?\[\\]", r"\\\g<0>", path)
