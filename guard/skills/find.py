"""Which folders of a snapshot are skills, and which files belong to each."""

import posixpath
from collections.abc import Iterable, Iterator
from functools import cached_property

from guard.config.context import Context
from guard.config.model import NAME, Config
from guard.core.paths import folder_of, join, parents
from guard.repo.listing import SUBMODULE, Entry
from guard.repo.scope import Scope
from guard.repo.snapshots.snapshot import Snapshot
from guard.skills import MAX_SIZE as MAX_SIZE
from guard.skills import SKILL_FILE as SKILL_FILE

FACTS = "skill"  # the name of their cache
PLUGIN_MANIFEST = ".claude-plugin/plugin.json"
# The rest of a repository is not part of a skill at its root.
ROOT_SKILL_PARTS = (SKILL_FILE, "assets", "references", "scripts")
_CLIENT_FOLDERS = tuple(
    f"/.{client}/skills"
    for client in ("agents", "claude", "codex", "copilot", "cursor", "gemini", "github", "opencode")
)


def is_skill_file(path: str) -> bool:
    return path == SKILL_FILE or path.endswith("/" + SKILL_FILE)


def possible_owners(path: str) -> Iterator[str]:
    """The folders that would own this path if they were skills, nearest first."""
    for folder in parents(path):
        if folder or path.partition("/")[0] in ROOT_SKILL_PARTS:
            yield folder


def is_client_folder(path: str) -> bool:
    """Whether a client looks for skills there, as in `.claude/skills`."""
    return f"/{path}".endswith(_CLIENT_FOLDERS)


class Skills:
    """A skill is known by its folder's path, which is "" for the root."""

    def __init__(self, snapshot: Snapshot, config: Config) -> None:
        self.snapshot = snapshot
        self.config = config

    @cached_property
    def all(self) -> dict[str, Entry]:
        """Each skill's folder and its SKILL.md."""
        return self.by_folder(self.snapshot.ending("skill.md"))

    def by_folder(self, entries: Iterable[Entry]) -> dict[str, Entry]:
        """Those of the entries that are the SKILL.md of a skill."""
        return {folder_of(entry.path): entry for entry in entries if is_skill_file(entry.path) and self._counts(entry)}

    def _counts(self, entry: Entry) -> bool:
        return entry.mode != SUBMODULE and not self.config.hides(entry.path)

    def at(self, folder: str) -> Entry | None:
        entry = self.snapshot.get(join(folder, SKILL_FILE))
        if entry and self._counts(entry):
            return entry
        return None

    def among(self, folders: Iterable[str] | None) -> dict[str, Entry]:
        """Those of the folders that are skills or, for None, all skills."""
        if folders is None:
            return self.all
        return self.by_folder(filter(None, map(self.at, folders)))

    def owner(self, path: str) -> str | None:
        """The skill whose files include, or included, this path."""
        return next((folder for folder in possible_owners(path) if self.at(folder)), None)

    def files(self, folder: str) -> list[Entry]:
        """The skill's files apart from its SKILL.md: its folder, less nested skills and scratch."""
        own = join(folder, SKILL_FILE)
        parts = [folder] if folder else ROOT_SKILL_PARTS
        found = [entry for part in parts for entry in self.snapshot.under(part) if entry.path != own]
        nested = {folder_of(entry.path) for entry in found if is_skill_file(entry.path)}
        if nested:
            found = [entry for entry in found if nested.isdisjoint(parents(entry.path))]
        return [entry for entry in found if not self.config.scratch_root(entry.path)]

    def edited(self, scope: Scope) -> dict[str, Entry]:
        """The skills whose SKILL.md is in scope, itself or as the target of a link."""
        if scope.is_whole:
            return self.all
        direct = self.by_folder(scope.entries)
        if scope.named and all(is_skill_file(path) or path in direct for path in scope.named):
            return direct  # whoever names skills means those, and need not pay for a search through all links
        links = [link for link in self.snapshot.links if is_skill_file(link.path)]
        return direct | self.by_folder(link for link in links if self._leads_into(scope, link))

    def _leads_into(self, scope: Scope, link: Entry) -> bool:
        written = posixpath.normpath(join(folder_of(link.path), self.snapshot.target(link)))
        return scope.touches_target(link) or any(map(scope.touches, (written, *parents(written))))

    def affected(self, scope: Scope) -> set[str]:
        """The folders of skills that have, or had, a file in scope."""
        folders: set[str | None] = set(self.edited(scope))
        one_in_each_folder = {}
        for path in [*(entry.path for entry in scope.entries), *scope.deleted]:
            if self.config.scratch_root(path):
                continue
            if not is_skill_file(path):
                one_in_each_folder[folder_of(path) or path] = path
                continue
            if not self.config.hides(path):
                folders.add(folder_of(path))
            # A nested skill that comes or goes takes files from the outer one, or gives them back.
            change = (scope.changes or {}).get(path)
            if change and (change.is_deletion or not change.before):
                folders.add(self.owner(folder_of(path)))
        folders.update(map(self.owner, one_in_each_folder.values()))
        return {folder for folder in folders if folder is not None}


def skills_of(context: Context) -> Skills:
    return Skills(context.snapshot, context.config)


def affected_of(context: Context) -> set[str]:
    return context.shared(skills_of).affected(context.scope)


def lies_loose(snapshot: Snapshot, entry: Entry) -> bool:
    """Whether a file or a link stands where a client looks for folders."""
    path = snapshot.in_context(entry.path)
    return is_client_folder(folder_of(path)) or is_client_folder(path)


def concerns(context: Context) -> bool:
    scope = context.scope
    if scope.is_whole or scope.ending("skill.md") or context.shared(affected_of):
        return True
    if any(lies_loose(scope.snapshot, entry) for entry in scope.entries):
        return True
    schemas = [policy.schema for policy in context.config.policies if policy.schema]
    if schemas and any(map(scope.touches, [NAME, *schemas])):
        return True
    if not scope.gone:
        return False
    return bool(context.shared(skills_of).all) or any(lies_loose(scope.snapshot, link) for link in scope.snapshot.links)
