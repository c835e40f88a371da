"""Which folders of a snapshot are skills, and which files belong to each."""

import posixpath
import re
from collections.abc import Iterable
from functools import cached_property

from guard.config.context import Context
from guard.config.model import Config
from guard.core.text import decode
from guard.repo.listing import LINK, SUBMODULE, Entry
from guard.repo.scope import Scope
from guard.repo.snapshots.snapshot import Snapshot, join, parents

SKILL_FILE = "SKILL.md"
LOCK_FILE = "guard.lock"
MAX_SIZE = 4 << 20
# The rest of a repository is not part of a skill at its root.
ROOT_SKILL_PARTS = (SKILL_FILE, "assets", "references", "scripts")
# Folders whose pages have a name and a description too.
_NOT_SKILLS = ("agents", "commands", "docs", "prompts", "rules", "templates")


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def base_name(path: str) -> str:
    return path.rpartition("/")[2]


def is_skill_file(path: str) -> bool:
    return path == SKILL_FILE or path.endswith("/" + SKILL_FILE)


class Skills:
    """A skill is known by its folder's path, which is "" for the root."""

    def __init__(self, snapshot: Snapshot, config: Config) -> None:
        self.snapshot, self.config = snapshot, config

    @cached_property
    def all(self) -> dict[str, Entry]:
        """Each skill's folder and its SKILL.md."""
        found = self.snapshot.ending("skill.md")
        return {folder_of(entry.path): entry for entry in found if is_skill_file(entry.path) and self._counts(entry)}

    def _counts(self, entry: Entry) -> bool:
        return entry.mode != SUBMODULE and not self.config.hides(entry.path)

    def at(self, folder: str) -> Entry | None:
        entry = self.snapshot.get(join(folder, SKILL_FILE))
        return entry if entry and self._counts(entry) else None

    def among(self, folders: Iterable[str] | None) -> dict[str, Entry]:
        """Those of the folders that are skills or, for None, all skills."""
        return self.all if folders is None else {folder: entry for folder in folders if (entry := self.at(folder))}

    def owner(self, path: str) -> str | None:
        """The skill whose files include, or included, this path."""
        for folder in parents(path):
            if self.at(folder) and (folder or path.partition("/")[0] in ROOT_SKILL_PARTS):
                return folder
        return None

    def files(self, folder: str) -> list[Entry]:
        """The skill's files apart from its SKILL.md: its folder, less nested skills and scratch."""
        own = join(folder, SKILL_FILE)
        parts = [folder] if folder else ROOT_SKILL_PARTS
        found = [entry for part in parts for entry in self.snapshot.under(part) if entry.path != own]
        nested = tuple(entry.path.removesuffix(SKILL_FILE) for entry in found if is_skill_file(entry.path))
        return [entry for entry in found if not (entry.path.startswith(nested) or self.config.scratch_root(entry.path))]

    def edited(self, scope: Scope) -> dict[str, Entry]:
        """The skills whose SKILL.md is in scope, itself or as the target of a link."""
        if scope.is_whole:
            return self.all
        direct = [entry for entry in scope.entries if is_skill_file(entry.path)]
        linked = [link for link in self.snapshot.links if is_skill_file(link.path) and self._leads_into(scope, link)]
        return {folder_of(entry.path): entry for entry in direct + linked if self._counts(entry)}

    def _leads_into(self, scope: Scope, link: Entry) -> bool:
        written = posixpath.normpath(join(folder_of(link.path), self.snapshot.target(link)))
        return scope.touches_target(link) or any(map(scope.touches, (written, *parents(written))))

    def misnamed(self, scope: Scope) -> list[Entry]:
        """Files such as `skill.md` that are meant as a skill, as opposed to pages about skills."""
        uncovered = (self.snapshot.under(folder_of(path)) for path in scope.deleted if is_skill_file(path))
        suspects = {
            entry: file
            for entry in (*scope.ending("skill.md"), *(entry for entries in uncovered for entry in entries))
            if not is_skill_file(entry.path) and base_name(entry.path).lower() == "skill.md"
            if not (self.at(folder_of(entry.path)) or self.config.hides(entry.path))
            if (file := self.snapshot.follow(entry))
        }
        texts = dict(self.snapshot.read(set(suspects.values()), MAX_SIZE))
        return [entry for entry, file in suspects.items() if self._is_meant(entry.path, texts[file])]

    def _is_meant(self, path: str, data: bytes | None) -> bool:
        *above, own = ["", *self.snapshot.in_context(path).split("/")[:-1]]
        head = re.match(r"(?s)\ufeff?\s*---.*?\n---", decode(data or b""))
        fields = dict(re.findall(r"\n(name|description): *[\"']?([^\s\"']*)", head[0] if head else ""))
        if len(fields) == 2 and fields["name"] == own:
            return True
        if self.owner(path) or own in _NOT_SKILLS or ("docs" in above and "name" not in fields):
            return False
        return len(fields) == 2 or above[-1:] == ["skills"] or ("skills" in above and bool(fields))

    def affected(self, scope: Scope) -> set[str]:
        """The folders of skills that have, or had, a file in scope."""
        folders = set(self.edited(scope))
        paths = [*(entry.path for entry in scope.entries), *scope.deleted]
        paths = [path for path in paths if not self.config.scratch_root(path)]
        for path in {folder_of(path) or path: path for path in paths if not is_skill_file(path)}.values():
            if (owner := self.owner(path)) is not None:
                folders.add(owner)
        for path in filter(is_skill_file, paths):
            if not self.config.hides(path):
                folders.add(folder_of(path))
            # A nested skill that comes or goes takes files from the outer one, or gives them back.
            change = (scope.changes or {}).get(path)
            if change and (change.is_deletion or not change.before):
                outer = self.owner(folder_of(path))
                folders.update([] if outer is None else [outer])
        return folders


def skills_of(context: Context) -> Skills:
    return Skills(context.snapshot, context.config)


def gone_paths(scope: Scope) -> set[str]:
    """Paths through which a link may have led before this change."""
    changes = (scope.changes or {}).values()
    return scope.deleted | {change.path for change in changes if change.before and change.mode == LINK}


def concerns(context: Context) -> bool:
    scope = context.scope
    skills = context.shared(skills_of)
    if skills.edited(scope) or scope.ending("skill.md"):
        return True
    if any(map(is_skill_file, scope.deleted)):
        return True
    return bool(gone_paths(scope) and skills.all)
