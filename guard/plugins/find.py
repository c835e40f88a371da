"""Whether a scope may bear on a plugin, an agent or a command, told without parsing any file."""

import re
from collections.abc import Iterable, Iterator

from guard.config.context import Context
from guard.core.paths import join, parents, with_parents
from guard.core.text import encode
from guard.repo.changes import Change
from guard.repo.snapshots.snapshot import Snapshot
from guard.skills.find import PLUGIN_MANIFEST, is_skill_file

CLAUDE_FOLDER = ".claude-plugin"
CODEX_FOLDER = ".codex-plugin"
MANIFEST = PLUGIN_MANIFEST
MARKETPLACE = ".claude-plugin/marketplace.json"
CODEX_MANIFEST = ".codex-plugin/plugin.json"
HOOKS = "hooks/hooks.json"
OWN_FOLDER = ".claude"
OWN_AGENTS = ".claude/agents"
OWN_COMMANDS = ".claude/commands"
MAX_JSON_SIZE = 4 << 20

_DEFAULT_FOLDERS = {CLAUDE_FOLDER, CODEX_FOLDER, "agents", "commands", "hooks"}
_NAME_IN_PATH = rb"/([\w.-]*)"  # up to the first character that JSON or a shell may spell in another way


def homes(snapshot: Snapshot, paths: Iterable[str]) -> Iterator[str]:
    """The folders above these paths in which a folder of manifests stands."""
    for folder in sorted({folder for path in paths for folder in parents(path)}):
        candidates = [join(folder, CLAUDE_FOLDER), join(folder, CODEX_FOLDER)]
        if any(snapshot.is_folder(each) or snapshot.get(each) for each in candidates):
            yield folder


def with_links(snapshot: Snapshot, paths: list[str]) -> list[str]:
    """The paths, and the links in plugins or among agents and commands that lead to them or through them."""
    if not paths:
        return []
    changed = set(paths)
    reached = with_parents(paths)
    links = []
    for link in snapshot.links:
        if not _is_claimed(snapshot, [link.path]):
            continue
        target = snapshot.resolve(link.path)
        if target is not None and (target in reached or not changed.isdisjoint(parents(target))):
            links.append(link.path)
    return paths + links


def _is_claimed(snapshot: Snapshot, paths: list[str]) -> bool:
    for path in map(snapshot.in_context, paths):
        if OWN_AGENTS in path or OWN_COMMANDS in path or path.endswith(OWN_FOLDER):
            return True
    return next(homes(snapshot, paths), None) is not None


def wants_new_versions(context: Context) -> bool:
    return context.strict and context.scope.history is not None


def paths_at_stake(context: Context) -> list[str]:
    """The paths in scope that may bear on a plugin. For a change, also the links that lead to them."""
    scope = context.scope
    snapshot = context.snapshot
    if scope.is_whole and OWN_FOLDER not in snapshot.in_context(""):
        marks = (CLAUDE_FOLDER, CODEX_FOLDER, OWN_AGENTS, OWN_COMMANDS, OWN_FOLDER + "\0")
        return [entry.path for entry in snapshot.containing(*marks)]
    if scope.changes is None:
        return [entry.path for entry in scope.entries]
    paths = [path for path, change in scope.changes.items() if _may_break(change) or wants_new_versions(context)]
    return with_links(snapshot, paths)


def _only_writes(change: Change) -> bool:
    """It adds a plain file, or edits one and keeps its mode."""
    return change.entry.is_file and all(entry.mode == change.mode for entry in change.before)


def _may_break(change: Change) -> bool:
    """A file that stays where and what it was can break a plugin only if this guard reads it."""
    if not change.before or not _only_writes(change):
        return True
    return change.path.lower().endswith((".json", ".md")) and not is_skill_file(change.path)


def _may_be_parts(snapshot: Snapshot, paths: list[str]) -> bool:
    """Whether one of the files lies where a client looks by itself, or may be named by a JSON file above it."""
    if any(is_skill_file(path) or _DEFAULT_FOLDERS.intersection(path.split("/")) for path in paths):
        return True
    declaring = [join(home, name) for home in homes(snapshot, paths) for name in (MANIFEST, MARKETPLACE, HOOKS)]
    files = [snapshot.get(snapshot.resolve(path) or "") for path in declaring]
    text = b"".join(data or b"" for _, data in snapshot.read(filter(None, files), MAX_JSON_SIZE))
    has_markdown = any(path.lower().endswith(".md") for path in paths)
    if has_markdown and re.search(rb'"commands"\s*:', text):
        return True  # commands can be listed by their folder
    named = set(re.findall(_NAME_IN_PATH, text))
    return any(re.findall(_NAME_IN_PATH, encode("/" + path))[-1] in named for path in paths)


def concerns(context: Context) -> bool:
    paths = context.shared(paths_at_stake)
    changes = context.scope.changes or {}
    if not _is_claimed(context.snapshot, paths):
        return False
    if wants_new_versions(context) or not all(path in changes and _only_writes(changes[path]) for path in paths):
        return True
    return _may_be_parts(context.snapshot, paths)
