"""Finding the copies that differ among those that a run answers for, and the side that holds the new edit."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property

from guard.config.context import Checked, Context
from guard.core.paths import SortedPaths, is_within_any, join
from guard.core.rule import Problem
from guard.drift import find
from guard.drift.earlier import at_head, earlier_skills
from guard.drift.files import inside
from guard.drift.mirrors import rules
from guard.drift.mirrors.copies import (
    Contents,
    Copy,
    Roots,
    agree,
    client_folders,
    contents_at,
    declared_groups,
    disagreeing,
    edited,
    group_of_each_root,
    names_below,
    parent_of,
    places,
    sibling_groups,
)
from guard.repo.snapshots.disk import OnDisk
from guard.skills.find import Skills

RULES = rules.RULES


def check(context: Context) -> Checked:
    return Checked(list(_MirrorCheck(context).problems()))


class _MirrorCheck:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.scope = context.scope
        self.skills = context.shared(find.own_skills)
        self.is_change = self.scope.changes is not None
        self._named = {*(self.scope.named or ()), *(self.scope.changes or ())}
        self.is_committed = self.scope.history is not None

    def problems(self) -> Iterator[Problem]:
        for roots in declared_groups(self.skills):
            yield from self._check_declared(roots)
        for roots in sibling_groups(self.skills, self._client_folders()):
            yield from self._check_siblings(roots)

    def _client_folders(self) -> Collection[str]:
        """At least those beside one that the scope touches."""
        if self.scope.is_whole:
            return client_folders(self.skills)
        touched = set(filter(None, map(find.client_folder, self.context.shared(find.reached))))
        tree = self.skills.snapshot
        if not touched:
            return ()
        if not isinstance(tree, OnDisk) or (tree.repo and tree.repo.may_be_sparse):
            return client_folders(self.skills)
        # For a few files on disk, a look at the folder spares git a walk through the whole working tree.
        return {folder for parent in set(map(parent_of, touched)) for folder in _on_disk(tree, parent)}

    def _check_declared(self, roots: Roots) -> Iterator[Problem]:
        is_new = self.is_change and not set(roots) <= set(self._earlier_groups.get(roots[0], ()))
        if is_new:
            names = names_below(self.skills, roots)
        else:
            names = self._names(roots)
        for copies, before in self._disagreeing(roots, names):
            if is_new or not self.is_change or edited(copies, before):
                yield from rules.problems(rules.mirror, copies, before, needs_from=self.is_committed)

    def _check_siblings(self, roots: Roots) -> Iterator[Problem]:
        for copies, before in self._disagreeing(roots, self._names(roots)):
            present = [copy for copy in copies if copy.contents]
            sets = [present]
            if self.is_change:
                sets = _that_agreed(present, before)
            for each in sets:
                if not agree([copy.contents for copy in each]):
                    yield from rules.problems(rules.sibling, each, before, needs_from=True)

    def _disagreeing(self, roots: Roots, names: set[str]) -> Iterator[tuple[list[Copy], dict[str, Contents]]]:
        """Each set of copies, with what they held before."""
        for copies in disagreeing(self.skills, places(self.skills, roots, names)):
            yield copies, contents_at(self._before, (copy.path for copy in copies))

    @cached_property
    def _before(self) -> Skills:
        if self.is_change:
            return self.context.shared(earlier_skills)
        return at_head(self.skills)

    @cached_property
    def _earlier_groups(self) -> dict[str, Roots]:
        return group_of_each_root(self._before)

    @cached_property
    def _affected(self) -> SortedPaths:
        return SortedPaths(self.context.shared(find.affected_skills))

    @cached_property
    def _reached(self) -> SortedPaths:
        return SortedPaths(self.context.shared(find.reached))

    def _names(self, roots: Roots) -> set[str]:
        """Of the skills in these roots that the scope touches, themselves or through a link."""
        scope, skills = self.scope, self.skills
        if scope.is_whole or any(is_within_any(root, self._named) for root in roots):
            return names_below(skills, roots)
        names: set[str] = set()
        for root in roots:
            real = skills.snapshot.resolve(root) or root
            names.update(inside(real, folder) for folder in self._affected.starting_with(real + "/"))
            for path in self._reached.starting_with(real + "/"):
                if not skills.owner(path):
                    names |= names_below(skills, roots, inside(real, path))
        return names


def _on_disk(tree: OnDisk, parent: str) -> list[str]:
    names = [name for name in os.listdir(os.path.join(tree.root, parent)) if name.startswith(".")]
    folders = [join(parent, f"{name}/skills") for name in names]
    return [folder for folder in folders if os.path.isdir(os.path.join(tree.root, folder))]


def _that_agreed(copies: list[Copy], before: dict[str, Contents]) -> list[list[Copy]]:
    """Copies that a tool generates for each client always differed, and are nobody's mistake."""
    by_contents = defaultdict(list)
    for copy in copies:
        if before[copy.path]:
            by_contents[frozenset(before[copy.path].items())].append(copy)
    return list(by_contents.values())
