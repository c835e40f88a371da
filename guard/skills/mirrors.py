"""Copies of one skill that are kept for several clients."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from guard.repo.listing import LINK
from guard.repo.snapshot import is_within, join
from guard.skills.find import SKILL_FILE, Skills


class Mismatch(NamedTuple):
    path: str
    other: str
    files: list[str] | None  # that differ; None if the copy at `path` is missing
    declared: bool


def mismatches(skills: Skills, touched: set[str] | None) -> Iterator[Mismatch]:
    """`touched` limits the answer to skills of which a copy is in, or is reached through, one of those paths."""
    declared = skills.config.mirrors
    for roots, is_declared in [
        *((roots, True) for roots in declared),
        *((roots, False) for roots in _siblings(skills, touched)),
    ]:
        copies = {root: _members(skills, root) for root in roots}
        for name in sorted({name for members in copies.values() for name in members}):
            found = {root: members[name] for root, members in copies.items() if name in members}
            ways = {root: {root, join(root, name), found.get(root, _real(skills, root, name))} for root in roots}
            if touched is not None and all(touched.isdisjoint(way) for way in ways.values()):
                continue
            # Compare with a copy that was left alone, so that the finding lands on the one that changed.
            first, *others = sorted(found, key=lambda root: bool(touched and touched & ways[root]))
            for root in others:
                if not is_declared and any(root in group and first in group for group in declared):
                    continue
                if found[root] != found[first] and (files := _differences(skills, found[first], found[root])):
                    yield Mismatch(join(root, name), join(first, name), files, is_declared)
            for root in roots if is_declared else ():
                if root not in found and not skills.config.hides(join(join(root, name), SKILL_FILE)):
                    yield Mismatch(join(root, name), join(first, name), None, True)


def _real(skills: Skills, root: str, name: str) -> str:
    return skills.snapshot.resolve(join(root, name)) or root


def _siblings(skills: Skills, touched: set[str] | None) -> Iterator[Sequence[str]]:
    """Folders such as `.claude/skills` and `.agents/skills` that share a parent."""
    links = [link.path for link in skills.snapshot.links]
    roots: dict[str, set[str]] = defaultdict(set)
    if touched is None or any(map(_client_folder, (*touched, *links))):
        for client in filter(None, map(_client_folder, (*skills.all, *links))):
            roots[client[1]].add(client[0])
    return (sorted(group) for group in roots.values() if len(group) > 1)


def _client_folder(path: str) -> re.Match[str] | None:
    return re.match(r"(?s)((?:.*/)?)\.[^/]+/skills(?=/|$)", path) if "/." in "/" + path else None


def _members(skills: Skills, root: str) -> dict[str, str]:
    """The skills that a client finds under `root`, by their path from there, with the folder that each really is."""
    real = skills.snapshot.resolve(root)
    if real is None:
        return {}
    start = len(real) + bool(real)
    members = {folder[start:]: folder for folder in skills.all if folder != real and is_within(folder, real)}
    for link in skills.snapshot.links:
        if link.path != real and is_within(link.path, real) and not skills.owner(link.path):
            target = skills.snapshot.resolve(link.path)
            if target is not None and target in skills.all:
                members[link.path[start:]] = target
    return members


def _differences(skills: Skills, first: str, second: str) -> list[str]:
    one, other = _contents(skills, first), _contents(skills, second)
    return sorted(name for name in one.keys() | other.keys() if one.get(name) != other.get(name))


def _contents(skills: Skills, folder: str) -> dict[str, object]:
    """A link counts as what it leads to."""
    snapshot = skills.snapshot
    entries = [skills.all[folder], *skills.files(folder)]
    files = snapshot.hashed([snapshot.follow(entry) or entry for entry in entries])
    contents: dict[str, object] = {}
    for entry, file in zip(entries, files, strict=True):
        target = snapshot.resolve(entry.path) if file.mode == LINK else None
        shared = target is not None and not is_within(target, folder) and snapshot.is_folder(target)
        contents[entry.path.removeprefix(folder + "/")] = target if shared else (file.mode, file.oid)
    return contents
