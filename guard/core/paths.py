"""Paths as git writes them: from the root, with `/`, and "" for the root itself."""

from bisect import bisect_left, bisect_right
from collections.abc import Container, Iterable, Iterator


def parents(path: str) -> Iterator[str]:
    """The folders above a path, nearest first, down to the root."""
    while path:
        path, _, _ = path.rpartition("/")
        yield path


def with_parents(paths: Iterable[str]) -> set[str]:
    return {each for path in paths for each in (path, *parents(path))}


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def base_name(path: str) -> str:
    return path.rpartition("/")[2]


def join(folder: str, name: str) -> str:
    if folder and name:
        return f"{folder}/{name}"
    return folder or name


def is_within(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(folder + "/")


def is_within_any(path: str, folders: Container[str]) -> bool:
    """Give it a set, and it takes no longer for many folders than for one."""
    return path in folders or any(folder in folders for folder in parents(path))


def group_by_folder(paths: Iterable[str]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for path in paths:
        groups.setdefault(folder_of(path), []).append(path)
    return groups


class SortedPaths:
    """For asking many times which of many paths lie in a folder."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._paths = sorted(paths)

    def starting_with(self, text: str) -> list[str]:
        start = bisect_left(self._paths, text)
        end = bisect_right(self._paths, text, start, key=lambda path: path[: len(text)])
        return self._paths[start:end]

    def within(self, folder: str) -> list[str]:
        """The folder itself too."""
        if not folder:
            return list(self._paths)
        itself = self._paths[bisect_left(self._paths, folder) : bisect_right(self._paths, folder)]
        return itself + self.starting_with(folder + "/")
