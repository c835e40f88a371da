"""Finding scratch in a snapshot, in a change, and in the commits of a range."""

import os
import re
from collections.abc import Callable, Iterator

from guard.config import NAME as CONFIG_NAME
from guard.config import SCRATCH, Config
from guard.repo.listing import LINK, Entry
from guard.repo.scope import Scope
from guard.repo.snapshot import Snapshot, join
from guard.rule import Raised, apply
from guard.scratch import rules
from guard.scratch.rules import Brought, Pointer, Scratch
from guard.text import decode, encode

_MAX_CITING_FILE = 4 << 20  # a larger file is data, not something that people read


def needles(config: Config) -> list[str]:
    """For each scratch root, lower-case ASCII that all of its spellings hold, to sift paths before the exact test."""
    return [max(re.split(r"[^ -~]", root.lower()), key=len) for root in (SCRATCH, *config.scratch_roots)]


def scratch_at(config: Config, path: str) -> Scratch | None:
    if not (root := config.scratch_root(path)):
        return None
    name = next(name for name in (SCRATCH, *config.scratch_roots) if f"/{root}".lower().endswith(f"/{name}".lower()))
    spelled = "/".join(root.split("/")[-name.count("/") - 1 :])
    return Scratch(path, root, "**/" * ("/" in name) + spelled + "/" * (path != root))


def check(scope: Scope, config: Config, is_plan: Callable[[str, bytes], bool]) -> Iterator[Raised]:
    snapshot = scope.snapshot
    paths = {entry.path for entry in snapshot.listing.containing(*needles(config))}
    present = [scratch for path in sorted(paths) if (scratch := scratch_at(config, path))]
    if scope.changes is None:
        yield from _on_disk(snapshot, [scratch for scratch in present if scope.touches(scratch.path)])
    else:
        brought = list(_brought(scope, config))
        for each in brought:
            yield from apply([rules.committed], each)
        named = {each.scratch.path for each in brought}
        for scratch in present:
            if scratch.path not in named:
                is_new = scope.touches(scratch.path) and not scope.history
                yield from apply([rules.staged if is_new else rules.leftover], scratch)
    for link in snapshot.links if scope.is_whole else [entry for entry in scope.entries if entry.mode == LINK]:
        target = snapshot.target(link)
        if not config.scratch_root(link.path) and config.scratch_root(snapshot.resolve(link.path) or target):
            yield from apply([rules.link], Pointer(link.path, target))
    if scope.changes and not scope.history:
        for pointer in _citations(scope, config, is_plan):
            yield from apply([rules.citation], pointer)


def _on_disk(snapshot: Snapshot, present: list[Scratch]) -> Iterator[Raised]:
    for scratch in present:
        if snapshot.tracks(scratch.path):
            yield from apply([rules.tracked], scratch)
        elif not snapshot.ignores(scratch.path):
            yield from apply([rules.not_ignored], scratch)


def _brought(scope: Scope, config: Config) -> Iterator[Brought]:
    if not (history := scope.history):
        return
    changes = history.brought(needles(config))
    found = [(scratch, change.commit) for change in changes if (scratch := scratch_at(config, change.path))]
    if found:
        subjects, oldest = history.subjects({commit for _, commit in found}), found[0][1]
        start = history.repo.commit(oldest + "^")
        for scratch, commit in found:
            yield Brought(scratch, commit, subjects[commit], oldest, start, commit == history.tip)


def _citations(scope: Scope, config: Config, is_plan: Callable[[str, bytes], bool]) -> Iterator[Pointer]:
    snapshot, changes = scope.snapshot, scope.changes or {}
    sought = [encode(needle) for needle in needles(config)]
    files = [entry for entry in scope.entries if entry.is_file and not _is_exempt(entry, config)]
    citing = [
        (entry, data)
        for entry, data in snapshot.read(files, _MAX_CITING_FILE)
        if data and b"\0" not in data[:8000] and any(map(data.lower().__contains__, sought))
    ]
    # A file that was only moved has no new lines.
    moved = {entry.oid for path in scope.deleted for entry in changes[path].before}
    for entry, data in citing:
        if entry.oid in moved or is_plan(entry.path, data):
            continue
        earlier = snapshot.read([old for old in changes[entry.path].before if old.is_file], _MAX_CITING_FILE)
        old_lines = {line for _, old in earlier for line in (old or b"").splitlines()}
        for number, line in enumerate(data.splitlines(), 1):
            if line not in old_lines and any(map(line.lower().__contains__, sought)):
                for word in re.finditer(r"[\w./\\@+~-]+", decode(line)):
                    if cited := _cited_file(snapshot, config, entry.path, word[0]):
                        yield Pointer(entry.path, cited, number, word.start() + 1)


def _is_exempt(entry: Entry, config: Config) -> bool:
    name = entry.path.rpartition("/")[2]
    is_ignore_file = name.endswith("ignore") and "." in name
    return is_ignore_file or name in (CONFIG_NAME, ".gitattributes") or bool(config.scratch_root(entry.path))


def _cited_file(snapshot: Snapshot, config: Config, citing: str, word: str) -> str | None:
    assert snapshot.repo
    path, root = word.replace("\\", "/").rstrip("."), snapshot.repo.root
    if scratch := config.scratch_root(path):
        from_own_name = scratch.rpartition("/")[2] + path[len(scratch) :]  # of an absolute path, or after a variable
        for candidate in (path, join(citing.rpartition("/")[0], path), from_own_name):
            inside = snapshot.resolve(candidate)
            if inside and config.scratch_root(inside) and os.path.isfile(os.path.join(root, inside)):
                return inside
    return None
