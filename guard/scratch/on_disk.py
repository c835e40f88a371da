"""The scratch files on disk. Every commit looks for them, so it must not pay for the size of a large repository."""

import os
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from itertools import islice

from guard.config.model import Config
from guard.core.paths import base_name, join, parents
from guard.repo.git import Repo
from guard.repo.history.versions import untracked

_MAX_NAMES_NEAR_TOP = 1000  # about a millisecond
_MAX_INDEX_SIZE = 1 << 20  # about 10,000 files, which git walks in a few dozen milliseconds


def scratch_folders(repo: Repo, config: Config, staged: Iterable[str], thorough: bool) -> set[str]:
    """Those near the top or above a staged path, and with `thorough` the rest too, unless the repository is large."""
    names = _walk(repo.root, {""}, enters=lambda folder: not config.scratch_root(folder))
    near_top = list(islice(names, _MAX_NAMES_NEAR_TOP))
    last_names = {base_name(root).lower() for root in config.all_scratch_roots}
    paths = [join(folder, item.name) for folder, item in near_top if item.name.lower() in last_names]
    was_cut_short = len(near_top) == _MAX_NAMES_NEAR_TOP
    if was_cut_short:
        paths += _above(repo.root, staged, config)
        index = repo.stat_index()
        if thorough and (not index or index.st_size <= _MAX_INDEX_SIZE):
            paths += untracked(repo, even_if_ignored=config.all_scratch_roots)
    return set(filter(None, map(config.scratch_root, paths)))


def files_of_size(root: str, folders: set[str], sizes: Collection[int]) -> dict[str, int]:
    """The regular files in these folders that have one of these sizes, each with its own."""
    found = {}
    for folder, item in _walk(root, folders, enters=lambda folder: True):
        with suppress(OSError):
            size = item.stat(follow_symlinks=False).st_size
            if size in sizes and item.is_file(follow_symlinks=False):
                found[join(folder, item.name)] = size
    return found


def _above(root: str, paths: Iterable[str], config: Config) -> list[str]:
    above = {folder for path in paths for folder in parents(path)}
    likely = (join(folder, name) for folder in above for name in config.all_scratch_roots)
    return [path for path in likely if os.path.isdir(join(root, path))]


def _walk(root: str, folders: set[str], enters: Callable[[str], bool]) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Each item with its folder, nearest first. A checkout further down is left out: its files are a project's own."""
    todo = deque(sorted(folders))
    while todo:
        folder = todo.popleft()
        if folder not in folders and (not enters(folder) or os.path.lexists(join(root, f"{folder}/.git"))):
            continue
        with suppress(OSError), os.scandir(join(root, folder)) as items:
            for item in items:
                yield folder, item
                if item.name != ".git" and item.is_dir(follow_symlinks=False):
                    todo.append(join(folder, item.name))
