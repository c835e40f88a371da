"""Which copy `guard skills sync` copies to which."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from guard.core.errors import UsageError
from guard.core.files import write_atomically
from guard.core.paths import is_within, join
from guard.drift.earlier import at_head, in_index
from guard.drift.files import inside
from guard.drift.find import client_folder
from guard.drift.mirrors.copies import (
    Contents,
    Copy,
    agree,
    blob_of,
    client_folders,
    contents_at,
    declared_groups,
    disagreeing,
    distinct,
    is_hidden,
    is_skill,
    names_below,
    parent_of,
    places,
    source_among,
)
from guard.skills.find import Skills


class Choice(NamedTuple):
    copies: list[Copy]
    source: Copy | None  # None if it is not clear


class Past:
    """What the copies held at HEAD, in git's index, and after the last sync since HEAD.

    Without the last, a second edit could not be synced before the first is staged: both sides would look edited.
    """

    def __init__(self, skills: Skills) -> None:
        self._skills = skills
        self._repo = skills.snapshot.repo

    @cached_property
    def _head(self) -> Skills:
        return at_head(self._skills)

    @cached_property
    def _index(self) -> Skills:
        return in_index(self._skills)

    @cached_property
    def _synced(self) -> dict[str, Contents]:
        with suppress(OSError, ValueError, LookupError, TypeError), open(self._file, "rb") as file:
            stored = json.load(file)
            if self._repo and stored["head"] == self._repo.head:
                return {path: dict(contents) for path, contents in stored["copies"]}
        return {}

    @property
    def _file(self) -> str:
        if not self._repo:
            return ""
        return os.path.join(self._repo.git_dir, "guard", "synced.json")

    def remember(self, written: dict[str, Contents]) -> None:
        if self._repo and written:
            os.makedirs(os.path.dirname(self._file), exist_ok=True)
            stored = {"head": self._repo.head, "copies": list((self._synced | written).items())}
            write_atomically(self._file, json.dumps(stored).encode())

    def source_among(self, copies: list[Copy]) -> Copy | None:
        paths = [copy.path for copy in copies]
        committed = contents_at(self._head, paths)
        source = source_among(copies, committed)
        if source:
            return source
        staged = contents_at(self._index, paths)
        if agree(list(staged.values())):
            source = source_among(copies, staged)
        synced = {path: self._synced.get(path, committed[path]) for path in paths}
        return source or source_among(copies, synced)

    def git_has(self, path: str, blob: str) -> bool:
        entries = (skills.snapshot.get(path) for skills in (self._index, self._head))
        return any(entry and entry.oid == blob for entry in entries)

    def synced_blob(self, copy: Copy, name: str) -> str:
        return blob_of(self._synced.get(copy.path, {}), name)


def choices(skills: Skills, past: Past, origin: str | None) -> Iterator[Choice]:
    """Each set of copies that differ. `origin` is the folder given to --from, from the root."""
    if origin is not None:
        yield from _from(skills, origin)
        return
    for roots in declared_groups(skills):
        found = disagreeing(skills, places(skills, roots, names_below(skills, roots)))
        # Whoever deletes a whole mirror may want it made anew, and not to lose the other one too.
        is_emptied = len(found) > 1 and not all(names_below(skills, (root,)) for root in roots)
        for copies in found:
            source = past.source_among(copies)
            if source and not source.contents and is_emptied:
                source = None
            yield Choice(copies, source)


def _from(skills: Skills, origin: str) -> Iterator[Choice]:
    """Siblings that are not declared may differ on purpose, so they are synced only one named skill at a time."""
    sets = _declared_sets(skills, origin)
    siblings = _siblings_of(skills, origin)
    if siblings:
        sets.setdefault(origin, [origin]).extend(siblings)
    is_root = any(origin in roots for roots in skills.config.mirrors)
    if is_root and not names_below(skills, (origin,)):
        raise UsageError(f"there is no skill in {origin}; --from names the side to copy from")
    if not sets:
        raise UsageError(f"--from takes a folder of `skills.mirrors` or a skill that has copies, not {origin or '.'}")
    wanted = [distinct(skills, paths) for path, paths in sorted(sets.items()) if not is_hidden(skills, path)]
    for copies in disagreeing(skills, wanted):
        yield Choice(copies, copies[0])


def _declared_sets(skills: Skills, origin: str) -> dict[str, list[str]]:
    """For each skill at or below `origin`, its own path and then those of all its mirrors."""
    sets = {}
    for roots in declared_groups(skills):
        for root in roots:
            if not is_within(origin, root):
                continue
            for name in names_below(skills, roots, origin[len(root) + 1 :]):
                sets[join(root, name)] = [join(each, name) for each in (root, *roots)]
    return sets


def _siblings_of(skills: Skills, path: str) -> list[str]:
    own = client_folder(path)
    if not own or not is_skill(skills, path):
        return []
    roots = [root for root in client_folders(skills) if root != own and parent_of(root) == parent_of(own)]
    paths = [join(root, inside(own, path)) for root in roots]
    return [each for each in paths if is_skill(skills, each)]
