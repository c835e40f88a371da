"""Newly staged files that have the very bytes of a scratch file. Only files of equal size are read."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

from guard.config.model import Config
from guard.core.paths import join
from guard.core.rule import Problem
from guard.core.text import quoted
from guard.repo.git import Repo
from guard.repo.history.versions import blob_sizes, differ_on_disk
from guard.repo.listing import Entry
from guard.repo.scope import Scope
from guard.repo.snapshots.disk import blob_id
from guard.scratch import on_disk, rules

_BLOCK = 1 << 16
_MIN_LETTERS = 5  # or digits. Two files that both say `{}` or `done` are no copies of each other


def copies(scope: Scope, config: Config) -> Iterator[Problem]:
    repo = scope.snapshot.repo
    assert repo
    changes = scope.changes or {}
    staged = [entry for entry in scope.entries if entry.is_file and not config.scratch_root(entry.path)]
    if not staged:
        return
    adds_a_file = any(not changes[entry.path].before for entry in staged)
    folders = on_disk.scratch_folders(repo, config, (entry.path for entry in staged), thorough=adds_a_file)
    if not folders:
        return
    originals = _originals(repo, staged, folders)
    if not originals:
        return
    old = _committed_blobs(scope, config)
    for entry, original in originals.items():
        if entry.oid not in old:
            message = f"this is a copy of {quoted(original)}, which is private scratch"
            hint = "If it is meant to be shared, read it through first. If not, unstage it."
            yield Problem(rules.COPY, message, hint, path=entry.path)


def _originals(repo: Repo, staged: list[Entry], folders: set[str]) -> dict[Entry, str]:
    """The scratch file that each entry copies, as it is staged or as it was before line ends or LFS changed it."""
    disk_sizes = _sizes_on_disk(repo, staged)
    sizes = {*blob_sizes(repo, [entry.oid for entry in staged]), *disk_sizes.values()}
    alike = on_disk.files_of_size(repo.root, folders, sizes - {0})
    by_id = {_id_on_disk(repo, path, size): path for path, size in alike.items()}
    by_id.pop(None, None)
    found = {entry: by_id[entry.oid] for entry in staged if entry.oid in by_id}
    alike_sizes = set(alike.values())
    converted = {}
    for entry, size in disk_sizes.items():
        if entry not in found and size in alike_sizes:
            original = by_id.get(_id_on_disk(repo, entry.path, size))
            if original:
                converted[entry] = original
    if converted:
        edited = differ_on_disk(repo)
        found |= {entry: original for entry, original in converted.items() if entry.path not in edited}
    return found


def _sizes_on_disk(repo: Repo, entries: list[Entry]) -> dict[Entry, int]:
    sizes = {}
    for entry in entries:
        with suppress(OSError):
            sizes[entry] = os.path.getsize(join(repo.root, entry.path))
    return sizes


def _id_on_disk(repo: Repo, path: str, size: int) -> str | None:
    """The blob id of a file's bytes as they are. None if it has gone, or has next to nothing in it."""
    with suppress(OSError), open(join(repo.root, path), "rb") as file:
        start = file.read(_BLOCK)
        if len(re.sub(rb"[^A-Za-z0-9\x80-\xff]+", b"", start)) >= _MIN_LETTERS:
            return blob_id(repo, size, chain([start], iter(lambda: file.read(_BLOCK), b"")))
    return None


def _committed_blobs(scope: Scope, config: Config) -> set[str]:
    """What git had outside scratch before this change. Scratch may well hold a backup of it."""
    return {entry.oid for entry in scope.earlier.under("") if not config.scratch_root(entry.path)}
