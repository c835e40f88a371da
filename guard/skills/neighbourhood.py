"""Comparing skills with those beside them. A change that keeps names and descriptions reads no other skill."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

from guard.config.context import Context
from guard.core.paths import base_name, folder_of, group_by_folder, is_within_any, join, with_parents
from guard.core.rule import Problem
from guard.repo.listing import LINK, Entry
from guard.skills.examiner import examiner_of
from guard.skills.facts import Summary
from guard.skills.find import PLUGIN_MANIFEST, SKILL_FILE, is_skill_file, skills_of
from guard.skills.rules.listing import check_listing
from guard.skills.rules.neighbours import Siblings

_CLAUDE_FOLDER = ".claude/skills"
_FEW = 3  # skills whose like is quicker to search for than all summaries are to read


class Neighbourhood:
    def __init__(self, context: Context, edited: dict[str, Summary]) -> None:
        self._skills = context.shared(skills_of)
        self._examiner = context.shared(examiner_of)
        self._snapshot = context.snapshot
        self._scope = context.scope
        self._changes = context.scope.changes or {}
        self._kept = context.kept
        self._edited = edited
        self._earlier = self._look_back()

    def problems(self) -> Iterator[Problem]:
        altered = {folder: now for folder, now in self._edited.items() if now not in self._earlier_of(folder)}
        altered.pop("", None)  # the root has nothing beside it
        above = set(map(folder_of, altered))
        siblings = self._siblings(above, list(altered.values()))
        clashing = [folder for folder, now in altered.items() if siblings[folder_of(folder)].has_rival(folder, now)]
        for skill in self._examiner.skills(self._skills.among(clashing)):
            yield from siblings[folder_of(skill.folder)].check(skill, self._earlier_of(skill.folder))
        homes = self._homes(above)
        children = self._children(homes)
        for real, home in homes.items():
            yield from self._check_listing(home, real, children[real])

    @cached_property
    def _links_in(self) -> dict[str, list[str]]:
        return group_by_folder(link.path for link in self._snapshot.links)

    @cached_property
    def _earlier_in(self) -> dict[str, list[str]]:
        return group_by_folder(self._earlier)

    def _earlier_of(self, folder: str) -> Sequence[Summary]:
        return self._earlier.get(folder, ())

    def _siblings(self, folders: set[str], altered: list[Summary]) -> dict[str, Siblings]:
        """Under each of the folders, at least those that share a name or a description with an altered skill."""
        if self._kept is None:
            children = self._children(folders, like=altered)
            return {parent: Siblings(children[parent]) for parent in folders}
        known: dict[str, Siblings] = self._kept.setdefault("siblings", {})
        children = self._children(folders - known.keys())
        known.update((parent, Siblings(summaries)) for parent, summaries in children.items())
        return known

    def _children(self, folders: Collection[str], like: Sequence[Summary] = ()) -> dict[str, dict[str, Summary]]:
        """The skills directly under each of these folders. Those that are not `like` one of these may be left out."""
        found: dict[str, dict[str, Summary]] = {folder: {} for folder in folders}
        if not folders:
            return found
        if self._scope.is_whole:
            summaries = self._edited
        else:
            entries = self._snapshot.in_subfolders(folders, SKILL_FILE)
            if 0 < len(like) <= _FEW:
                entries = self._examiner.resembling(entries, like)
            summaries = self._summaries(self._skills.by_folder(entries))
        for folder, summary in summaries.items():
            parent = folder_of(folder)
            if folder and parent in found:
                found[parent][folder] = summary
        return found

    def _summaries(self, entries: dict[str, Entry]) -> dict[str, Summary]:
        files = {folder: self._snapshot.follow(entry) for folder, entry in entries.items()}
        known = self._examiner.summaries(list(filter(None, files.values())))
        return {folder: known[file] for folder, file in files.items() if file}

    def _look_back(self) -> dict[str, list[Summary]]:
        """For the folder of each SKILL.md that is edited or deleted, what it was in each base."""
        if self._scope.is_whole:
            return {}
        paths = {folder_of(path): path for path in self._scope.deleted if is_skill_file(path)}
        for folder in self._edited:
            paths[folder] = join(folder, SKILL_FILE)
            if not self._scope.touches(paths[folder]):  # a link, whose target is what changed
                paths[folder] = self._snapshot.resolve(paths[folder]) or ""
        files = {folder: [old for old in self._scope.before(path) if old.is_file] for folder, path in paths.items()}
        known = self._examiner.summaries([old for olds in files.values() for old in olds])
        return {folder: [known[old] for old in olds] for folder, olds in files.items()}

    def _homes(self, folders: set[str]) -> dict[str, str]:
        """The folders that Claude Code lists as one, and that may hold these folders' skills or links to them.

        Each stands under the real folder that it leads to.
        """
        linked = [folder_of(path) for path, change in self._changes.items() if change.mode == LINK]
        homes = []
        for above in with_parents([*folders, *linked]):
            homes.append(join(above, _CLAUDE_FOLDER))
            if base_name(above) == "skills" and self._snapshot.get(join(folder_of(above), PLUGIN_MANIFEST)):
                homes.append(above)
        named = set(self._scope.named or [""])
        in_scope = [home for home in sorted(homes) if is_within_any(home, named)]
        by_real_folder = {self._snapshot.resolve(home): home for home in in_scope}
        return {real: home for real, home in by_real_folder.items() if real and self._snapshot.is_folder(real)}

    def _check_listing(self, home: str, real: str, children: dict[str, Summary]) -> Iterator[Problem]:
        linked = {link: self._snapshot.resolve(link) for link in self._links_in.get(real, ())}
        now = children | self._summaries(self._skills.among(filter(None, linked.values())))
        before = 0
        if self._scope.changes is not None and not self._is_new(home):
            removed = self._earlier_in.get(real, ())
            newly_linked = {folder for link, folder in linked.items() if self._is_new(link)}
            before = sum(self._listed_before(folder, now) for folder in {*now, *removed} - newly_linked)
        yield from check_listing(home, [summary.listed for summary in now.values()], before)

    def _is_new(self, path: str) -> bool:
        return path in self._changes and not self._changes[path].before

    def _listed_before(self, folder: str, now: dict[str, Summary]) -> int:
        if folder in self._earlier:
            return max((old.listed for old in self._earlier[folder]), default=0)
        return now[folder].listed
