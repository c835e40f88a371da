"""The scratch files on disk. Every commit looks for them, so the search has bounds."""

import os
import stat
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice

from guard.config.model import Config
from guard.core.paths import join, parents

_MAX_NAMES_NEAR_TOP = 1000
_MAX_NAMES_IN_SCRATCH = 20_000


def folders_above(root: str, paths: Iterable[str], config: Config) -> set[str]:
    """The scratch folders that lie beside these paths, or further up."""
    above = {folder for path in paths for folder in parents(path)}
    likely = (join(folder, name) for folder in above for name in config.all_scratch_roots)
    return {path for path in likely if os.path.isdir(join(root, path))}


def folders_near_top(root: str, config: Config) -> set[str]:
    """To find all scratch folders, a commit would have to walk the whole working tree."""
    names = _walk(root, {""}, enters=lambda folder: not config.scratch_root(folder))
    return {path for path in islice(names, _MAX_NAMES_NEAR_TOP) if config.scratch_root(path)}


def sizes_in(root: str, folders: set[str]) -> dict[str, int]:
    names = _walk(root, folders, enters=lambda folder: True)
    return sizes_of(root, islice(names, _MAX_NAMES_IN_SCRATCH))


def sizes_of(root: str, paths: Iterable[str]) -> dict[str, int]:
    """Of those that are regular files."""
    sizes = {}
    for path in paths:
        with suppress(OSError):
            status = os.lstat(join(root, path))
            if stat.S_ISREG(status.st_mode):
                sizes[path] = status.st_size
    return sizes


def _walk(root: str, folders: set[str], enters: Callable[[str], bool]) -> Iterator[str]:
    """Nearest first. A checkout further down is left out, since it is full of some project's own files."""
    todo = deque(sorted(folders))
    while todo:
        folder = todo.popleft()
        if folder not in folders and os.path.lexists(join(root, f"{folder}/.git")):
            continue
        with suppress(OSError), os.scandir(join(root, folder)) as items:
            for item in items:
                path = join(folder, item.name)
                yield path
                if item.name != ".git" and item.is_dir(follow_symlinks=False) and enters(path):
                    todo.append(path)
