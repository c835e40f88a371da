"""Newly staged files that have the very bytes of a scratch file. Only files of equal size are read."""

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
_MIN_LETTERS = 8  # or digits. Two files that both say `{}` or `done` are no copies of each other


def copies(scope: Scope, config: Config) -> Iterator[Problem]:
    repo = scope.snapshot.repo
    assert repo
    changes = scope.changes or {}
    staged = [entry for entry in scope.entries if entry.is_file and not config.scratch_root(entry.path)]
    folders = on_disk.folders_above(repo.root, (entry.path for entry in staged), config)
    if any(not changes[entry.path].before for entry in staged):  # a new file is worth the longer search
        folders |= on_disk.folders_near_top(repo.root, config)
    originals = _originals(repo, staged, on_disk.sizes_in(repo.root, folders))
    if not originals:
        return
    old = _committed_blobs(scope, config)
    for entry, original in originals.items():
        if entry.oid not in old:
            message = f"this is a copy of {quoted(original)}, which is private scratch"
            hint = "If it is meant to be shared, read it through first. If not, unstage it."
            yield Problem(rules.COPY, message, hint, path=entry.path)


def _originals(repo: Repo, staged: list[Entry], scratch: dict[str, int]) -> dict[Entry, str]:
    """The scratch file that each entry copies, as it is staged or as it was before line ends or LFS changed it."""
    if not scratch:
        return {}
    disk_sizes = on_disk.sizes_of(repo.root, (entry.path for entry in staged))
    sizes = {*blob_sizes(repo, [entry.oid for entry in staged]), *disk_sizes.values()}
    alike = {path: size for path, size in scratch.items() if size in sizes}
    by_id = {_id_on_disk(repo, path, size): path for path, size in alike.items()}
    by_id.pop(None, None)
    alike_sizes = set(alike.values())
    found = {}
    converted = {}
    for entry in staged:
        if entry.oid in by_id:
            found[entry] = by_id[entry.oid]
        elif disk_sizes.get(entry.path) in alike_sizes:
            original = by_id.get(_id_on_disk(repo, entry.path, disk_sizes[entry.path]))
            if original:
                converted[entry] = original
    if converted:
        edited = differ_on_disk(repo)
        found |= {entry: original for entry, original in converted.items() if entry.path not in edited}
    return found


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
