"""Newly staged files that have the very bytes of a scratch file.

This runs at every commit, so files are compared by size first, and the search of the disk is bounded.
"""

import os
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice

from guard.config.model import Config
from guard.core.paths import join, parents
from guard.core.rule import Problem
from guard.core.text import quoted
from guard.repo.git import Repo
from guard.repo.history.versions import blob_sizes, differ_on_disk
from guard.repo.listing import FILE, Entry
from guard.repo.scope import Scope
from guard.repo.snapshots.disk import OnDisk
from guard.scratch import rules

_MAX_NAMES_SEARCHED = 1000  # for scratch folders that are not above a staged file
_MAX_SCRATCH_NAMES = 20_000
_TELLING = re.compile(rb"[A-Za-z0-9\x80-\xff]")
_MIN_TELLING = 8  # bytes. Two files that say `{}` or `done` are no copies of each other


def copies(scope: Scope, config: Config) -> Iterator[Problem]:
    repo = scope.snapshot.repo
    assert repo
    staged = [entry for entry in scope.entries if entry.is_file and not config.scratch_root(entry.path)]
    if not staged:
        return
    found = _originals(repo, staged, _scratch_sizes(repo.root, _scratch_folders(repo.root, staged, config)))
    if not found:
        return
    old = _committed_blobs(scope, config)
    for entry, original in found.items():
        if entry.oid not in old:
            message = f"this is a copy of {quoted(original)}, which is private scratch"
            hint = "If it is meant to be shared, read it through first. If not, unstage it."
            yield Problem(rules.COPY, message, hint, path=entry.path)


def _originals(repo: Repo, staged: list[Entry], scratch: dict[str, int]) -> dict[Entry, str]:
    """The scratch file that each entry copies, as it is staged or as it was before line ends or LFS changed it."""
    if not scratch:
        return {}
    on_disk = _sizes(repo.root, (entry.path for entry in staged))
    sizes = {*blob_sizes(repo, (entry.oid for entry in staged)), *on_disk.values()}
    alike = [path for path, size in scratch.items() if size in sizes and _is_telling(join(repo.root, path))]
    by_oid = {oid: path for path, oid in _raw_ids(repo, alike).items()}
    found = {entry: by_oid[entry.oid] for entry in staged if entry.oid in by_oid}
    sizes = {scratch[path] for path in alike}
    others = {entry.path: entry for entry in staged if entry not in found and on_disk.get(entry.path) in sizes}
    converted = {path: by_oid[oid] for path, oid in _raw_ids(repo, others).items() if oid in by_oid}
    if converted:
        for path in converted.keys() - differ_on_disk(repo):
            found[others[path]] = converted[path]
    return found


def _scratch_folders(root: str, staged: list[Entry], config: Config) -> set[str]:
    """Those above a staged file, and those near the top. To find all, a commit would have to walk the whole tree."""
    above = {folder for entry in staged for folder in parents(entry.path)}
    likely = {join(folder, name) for folder in above for name in config.all_scratch_roots}
    for path, _ in islice(_walk(root, [""], enters=lambda path: not config.scratch_root(path)), _MAX_NAMES_SEARCHED):
        if config.scratch_root(path):
            likely.add(path)
    return {path for path in likely if os.path.isdir(join(root, path))}


def _scratch_sizes(root: str, folders: set[str]) -> dict[str, int]:
    names = islice(_walk(root, sorted(folders)), _MAX_SCRATCH_NAMES)
    return _sizes(root, (path for path, item in names if item.is_file(follow_symlinks=False)))


def _walk(
    root: str, folders: list[str], enters: Callable[[str], bool] = bool
) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Nearest first. A checkout that lies there is left out: it is full of the project's own files."""
    todo = deque(folders)
    while todo:
        folder = todo.popleft()
        if folder not in folders and os.path.lexists(join(root, f"{folder}/.git")):
            continue
        with suppress(OSError), os.scandir(join(root, folder)) as items:
            for item in items:
                path = join(folder, item.name)
                yield path, item
                if item.name != ".git" and item.is_dir(follow_symlinks=False) and enters(path):
                    todo.append(path)


def _sizes(root: str, paths: Iterable[str]) -> dict[str, int]:
    sizes = {}
    for path in paths:
        with suppress(OSError):
            sizes[path] = os.lstat(join(root, path)).st_size
    return sizes


def _is_telling(file: str) -> bool:
    with suppress(OSError), open(file, "rb") as opened:
        return len(_TELLING.findall(opened.read(4096))) >= _MIN_TELLING
    return False


def _raw_ids(repo: Repo, paths: Iterable[str]) -> dict[str, str]:
    """The blob id of each file's bytes as they lie on disk."""
    entries = [Entry(FILE, "", path) for path in paths]
    return {entry.path: entry.oid for entry in OnDisk(repo.root, repo).hashed(entries)}


def _committed_blobs(scope: Scope, config: Config) -> set[str]:
    """What git had outside scratch before this change. Scratch may well hold a backup of it."""
    changes = scope.changes or {}
    kept = [entry for entry in scope.snapshot.under("") if entry.path not in changes]
    replaced = [entry for change in changes.values() for entry in change.before]
    return {entry.oid for entry in kept + replaced if not config.scratch_root(entry.path)}
