"""The working tree for a check of a few paths, for which git looks at a few folders and not at all of them."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence

from guard.core.files import relative_to
from guard.core.paths import folder_of, is_within, join
from guard.repo.changes import parse_raw
from guard.repo.git import Call, Repo
from guard.repo.listing import LINK, Entry, Listing
from guard.repo.snapshots.conversion import MAX_PATHSPECS
from guard.repo.snapshots.disk import entry_on_disk, is_real_folder, read_if_as_stored
from guard.repo.snapshots.glance import Glance
from guard.repo.snapshots.index import Index
from guard.repo.snapshots.snapshot import one_level_below
from guard.repo.snapshots.worktree import DIFF_FILES, WorkTree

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
        self._staged = Index(repo)
        self._glance = Glance(repo, self._staged, near)
        self._near = near
        self._parents = parents
        self._name = name
        self._edited = edited
        self._afar: dict[str, Entry | None] = {}
        self._parts: dict[str, WorkTree] = {}
        super().__init__(repo, near, self._staged, at_once=not self._glance.sees_all)
        if self._glance.sees_all and parents:
            self._started = [self._differences]

    def is_looking(self) -> bool:
        return self._staged.is_reading() or super().is_looking()

    def _edited_files(self) -> dict[str, Entry | None]:
        if not self._glance.has_same_paths:
            self.start()
        if self._started or any(entry.path not in self._edited for entry in self._glance.differing):
            return super()._edited_files()
        return {entry.path: entry._replace(oid="") for entry in self._glance.differing}

    def _untracked_files(self) -> dict[str, Entry | None]:
        if self._glance.has_same_paths:
            return {}
        return super()._untracked_files()

    def _compare(self, paths: Sequence[str]) -> Call:
        """In one process, since each has to load git's whole index."""
        if not paths:
            return super()._compare(paths)
        return self._compare_matching([*(f":(literal){path}" for path in paths), *_globs(self._parents, self._name)])

    def _compare_matching(self, pathspecs: list[str]) -> Call:
        return Call((*DIFF_FILES, *pathspecs), self.root, self.repo.env | {"GIT_LITERAL_PATHSPECS": "0"})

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
        self._parts[path] = WorkTree(self.repo, [path], self._staged)
        return self._parts[path]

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
        if self._is_near(path) or is_listed == is_real_folder(self.root, path):
            return is_listed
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
        unasked = [folder for folder in afar if name != self._name or folder not in self._parents]
        edited = self._edited_below(unasked, name)
        listed = one_level_below(super().containing(name.lower() + "\0"), folders, name)
        found = [entry for entry in listed if entry.path not in edited]
        known = {entry.path for entry in found}
        for folder in afar:
            prefix = folder and folder + "/"
            on_disk = {f"{prefix}{child}/{name}" for child in self._names_in(folder)}
            found += filter(None, map(self.get, sorted(on_disk - known)))
        return found

    def _edited_below(self, folders: list[str], name: str) -> set[str]:
        if not folders:
            return set()
        return {change.path for change in parse_raw(self._compare_matching(_globs(folders, name)).output())}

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


def _globs(folders: Iterable[str], name: str) -> list[str]:
    """Pathspecs for each `FOLDER/*/NAME`."""
    escaped = (re.sub(r"[*?\[\\]", r"\\\g<0>", folder) for folder in folders)
    return [":(glob)" + join(folder, f"*/{name}") for folder in escaped]
