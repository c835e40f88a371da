"""What a change does to plugins, for a reviewer: the code that they now start, and whether users will get it."""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from guard.config.model import Config
from guard.core.console import warn
from guard.core.errors import at_place
from guard.core.paths import join, with_parents
from guard.core.text import shell_word
from guard.plugins import model, shell
from guard.plugins.find import MANIFEST, with_links
from guard.plugins.hooks import hooks_of
from guard.plugins.model import Plugin
from guard.plugins.paths import PARTS
from guard.plugins.tree import Tree
from guard.plugins.values import Value
from guard.repo.snapshots.snapshot import Snapshot
from guard.skills.find import ROOT_SKILL_PARTS, SKILL_FILE

_ROOT_PARTS = (MANIFEST, ".mcp.json", ".lsp.json", "skills", "agents", "commands", "hooks", "bin", "output-styles")


class Power(NamedTuple):
    kind: str  # "hook" or "mcp-server"
    value: str


class PluginChange(NamedTuple):
    path: str  # the plugin's folder
    name: str
    kind: str  # "added", "removed" or "changed"
    version_before: str | None
    version_after: str | None
    same_version: bool  # what users install has changed, and the version has not
    gains: list[Power]
    losses: list[Power]


class _State(NamedTuple):
    """A plugin on one side of a change."""

    plugin: Plugin
    tree: Tree


def plugin_changes(before: Snapshot, after: Snapshot, paths: Collection[str], config: Config) -> list[PluginChange]:
    """The plugins that gain or lose a power, or change under the same version. `paths` include the deleted ones."""
    changes = []
    tree = Tree(after)
    for pair in compared(Tree(before), tree, paths, config):
        change = pair.summary()
        if change.gains or change.losses or change.same_version:
            changes.append(change)
    for fault in dict.fromkeys(tree.faults):
        if fault.path in paths:
            warn("the review leaves out " + at_place(fault.path, fault.line, fault.column, fault.message, fault.hint))
    return changes


class Pair(NamedTuple):
    """One plugin before and after a change."""

    old: _State | None
    new: _State | None
    changed: set[str]  # the paths, and the folders above them

    @property
    def kept_version(self) -> Value:
        """The version, if the change alters what users install and leaves that as it was."""
        if not self.old or not self.new:
            return Value()
        version = self.new.plugin.version
        if not version.text or version.text != self.old.plugin.version.text:
            return Value()
        if self.changed.isdisjoint([*_shipped(self.old), *_shipped(self.new)]):
            return Value()
        return version

    def summary(self) -> PluginChange:
        latest = self.new or self.old
        assert latest
        kind = "changed"
        if not self.old:
            kind = "added"
        elif not self.new:
            kind = "removed"
        had = _powers(self.old)
        has = _powers(self.new)
        return PluginChange(
            path=latest.plugin.folder,
            name=latest.plugin.name,
            kind=kind,
            version_before=_version(self.old),
            version_after=_version(self.new),
            same_version=bool(self.kept_version),
            gains=sorted(has - had),
            losses=sorted(had - has),
        )


def compared(before: Tree, after: Tree, paths: Iterable[str], config: Config) -> Iterator[Pair]:
    shown = with_links(after.snapshot, [path for path in paths if not config.hides(path)])
    changed = with_parents(shown)
    old = _states(before, shown, config)
    new = _states(after, shown, config)
    for key in sorted(old.keys() | new.keys()):
        yield Pair(old.get(key), new.get(key), changed)


def _states(tree: Tree, paths: list[str], config: Config) -> dict[tuple[str, str], _State]:
    """By folder and name."""
    plugins = model.find(tree, paths).plugins
    shown = [plugin for plugin in plugins if not config.hides(join(plugin.folder, MANIFEST))]
    return {(plugin.folder, plugin.name): _State(plugin, tree) for plugin in shown}


def _version(state: _State | None) -> str | None:
    if not state:
        return None
    return state.plugin.version.text or None


def _shipped(state: _State) -> list[str | None]:
    """The paths that make up a plugin. The rest of a repository is no part of a plugin at its root."""
    plugin, tree = state
    if plugin.folder:
        return [plugin.folder]
    paths = list(_ROOT_PARTS)
    if tree.file(SKILL_FILE):
        paths += ROOT_SKILL_PARTS
    if plugin.entry.get("skills"):
        paths.remove("skills")  # several entries share the folder, and each takes what it lists
    paths += [path for key in PARTS for path in plugin.listed(key) if path]
    paths += filter(None, (shell.own_path(word) for hook in hooks_of(tree, plugin) for word in hook.words))
    return [tree.snapshot.resolve(path) for path in paths]


def _powers(state: _State | None) -> set[Power]:
    if not state:
        return set()
    powers = set()
    for hook in hooks_of(state.tree, state.plugin):
        trigger = f"{hook.event} {hook.matcher}".strip()
        powers.add(Power("hook", f"{trigger}: {_action(hook.handler)}"))
    for table in _server_tables(state):
        servers = table.get("mcpServers") or table
        for name, server in servers.pairs.items():
            if server.pairs:
                powers.add(Power("mcp-server", f"{name}: {_action(server)}"))
    return powers


def _server_tables(state: _State) -> list[Value]:
    plugin, tree = state
    declared = [*plugin.declared("mcpServers"), *plugin.for_codex.get("mcpServers").one_or_many]
    paths = [".mcp.json", *(value.text for value in declared if value.text)]
    files = [tree.json(join(plugin.folder, path)) for path in paths]
    return declared + [file.root for file in files if file]


def _action(handler: Value) -> str:
    """What a hook or a server starts, calls or asks."""
    target = handler.get("command") or handler.get("url") or handler.get("prompt") or handler.get("type")
    arguments = [shell_word(argument.node.text) for argument in handler.get("args").items]
    return " ".join([target.text, *arguments])
