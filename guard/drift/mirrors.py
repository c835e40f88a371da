"""Copies of one skill that are kept for several clients."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from guard.repo.listing import LINK, Entry
from guard.repo.snapshots.snapshot import is_within, join
from guard.skills.find import SKILL_FILE, Skills, folder_of, is_skill_file


class Mismatch(NamedTuple):
    path: str
    other: str
    files: list[str] | None  # that differ; None if the copy at `path` is missing
    declared: bool


def mismatches(skills: Skills, touched: set[str] | None) -> Iterator[Mismatch]:
    """`touched` limits the answer to skills of which a copy is in, or is reached through, one of those paths."""
    declared = skills.config.mirrors
    for roots in (*declared, *_siblings(skills, touched)):
        is_declared = any(roots is group for group in declared)
        copies = {root: _members(skills, root) for root in roots}
        for name in sorted({name for members in copies.values() for name in members}):
            found = {root: members[name] for root, members in copies.items() if name in members}
            ways = {
                root: {root, join(root, name), found[root] if root in found else _real(skills, root, name)}
                for root in roots
            }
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
    ways = {root: real}
    for link in skills.snapshot.links:
        is_member = link.path != real and is_within(link.path, real) and not skills.owner(link.path)
        if is_member and (target := skills.snapshot.resolve(link.path)) and skills.snapshot.is_folder(target):
            ways[root + "/" + link.path.removeprefix(real + "/")] = target
    found = {
        (way + entry.path[len(target) :] if target else join(way, entry.path)): entry
        for way, target in ways.items()
        for entry in skills.snapshot.under(target)
        if is_skill_file(entry.path) and folder_of(entry.path) in skills.all
    }
    return {name: folder_of(entry.path) for path, entry in found.items() if (name := folder_of(path)[len(root) + 1 :])}


def _differences(skills: Skills, first: str, second: str) -> list[str]:
    one, other = _contents(skills, first), _contents(skills, second)
    return [
        name + " (its mode)" * (name in one and name in other and one[name][1] == other[name][1])
        for name in sorted(one.keys() | other.keys())
        if one.get(name) != other.get(name)
    ]


def _contents(skills: Skills, folder: str) -> dict[str, tuple[str, str]]:
    """Each file's mode and blob id. A link counts as the file, or the files of the folder, that it leads to."""
    snapshot = skills.snapshot
    files: dict[str, Entry] = {}
    for entry in (skills.all[folder], *skills.files(folder)):
        name = entry.path.removeprefix(folder + "/")
        target = snapshot.resolve(entry.path) if entry.mode == LINK else None
        if target and not is_within(folder, target) and snapshot.is_folder(target):
            files |= {name + inner.path[len(target) :]: inner for inner in snapshot.under(target)}
        else:
            files[name] = entry
    hashed = snapshot.hashed([snapshot.follow(entry) or entry for entry in files.values()])
    return {name: (file.mode, file.oid) for name, file in zip(files, hashed, strict=True)}
