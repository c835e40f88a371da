"""Whether a scope may bear on a plugin, an agent or a command, told from paths alone."""

from collections.abc import Iterable, Iterator

from guard.config.context import Context
from guard.core.paths import join, parents
from guard.repo.changes import Change
from guard.repo.snapshots.snapshot import Snapshot
from guard.skills.find import is_skill_file

CLAUDE_FOLDER = ".claude-plugin"
CODEX_FOLDER = ".codex-plugin"
OWN_FOLDER = ".claude"
OWN_AGENTS = ".claude/agents"
OWN_COMMANDS = ".claude/commands"
_MARKS = (CLAUDE_FOLDER, CODEX_FOLDER, OWN_AGENTS, OWN_COMMANDS, OWN_FOLDER + "\0")


def around(paths: Iterable[str]) -> set[str]:
    """The paths, and every folder above them."""
    return {each for path in paths for each in (path, *parents(path))}


def homes(snapshot: Snapshot, paths: Iterable[str]) -> Iterator[str]:
    """The folders above these paths in which a folder of manifests stands."""
    for folder in sorted({folder for path in paths for folder in parents(path)}):
        candidates = [join(folder, CLAUDE_FOLDER), join(folder, CODEX_FOLDER)]
        if any(snapshot.is_folder(each) or snapshot.get(each) for each in candidates):
            yield folder


def may_be_in_plugin(snapshot: Snapshot, paths: Iterable[str]) -> bool:
    return next(homes(snapshot, paths), None) is not None


def with_links(snapshot: Snapshot, paths: list[str]) -> list[str]:
    """The paths, and the links in plugins or among agents and commands that lead to them or through them."""
    if not paths:
        return []
    changed = set(paths)
    reached = around(paths)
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
    return may_be_in_plugin(snapshot, paths)


def _may_break(change: Change) -> bool:
    """A file that stays where and what it was can break a plugin only if this guard reads it."""
    if not change.entry.is_file or {entry.mode for entry in change.before} != {change.mode}:
        return True
    return change.path.lower().endswith((".json", ".md")) and not is_skill_file(change.path)


def wants_new_versions(context: Context) -> bool:
    return context.strict and context.scope.history is not None


def paths_at_stake(context: Context) -> list[str]:
    """The paths in scope that may bear on a plugin. For a change, also the links that lead to them."""
    scope = context.scope
    snapshot = context.snapshot
    if scope.is_whole:
        return [entry.path for entry in snapshot.containing(*_MARKS)]
    if scope.changes is None:
        return [entry.path for entry in scope.entries]
    paths = [path for path, change in scope.changes.items() if _may_break(change) or wants_new_versions(context)]
    return with_links(snapshot, paths)


def concerns(context: Context) -> bool:
    return _is_claimed(context.snapshot, context.shared(paths_at_stake))
