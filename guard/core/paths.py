"""Paths as git writes them: from the root, with `/`, and "" for the root itself."""

from collections.abc import Iterator


def parents(path: str) -> Iterator[str]:
    """The folders above a path, nearest first, down to the root."""
    while path:
        path, _, _ = path.rpartition("/")
        yield path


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
