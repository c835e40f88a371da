"""Checking the JSON files of one plugin."""

from collections.abc import Iterator, Sequence

from guard.core.nodes import LIST, STRING
from guard.core.paths import join
from guard.core.rule import Problem
from guard.plugins import hooks
from guard.plugins.fields import PLUGIN_LOST, check_file, check_kind, require_name
from guard.plugins.find import MANIFEST
from guard.plugins.marketplaces import check_against_manifest
from guard.plugins.model import Plugin
from guard.plugins.paths import check_codex_skills, check_parts
from guard.plugins.tree import Tree
from guard.skills.clients import CLAUDE_CODE, CODEX


def json_paths(tree: Tree, plugin: Plugin) -> list[str]:
    """The files that declare the plugin and its hooks. The manifest is among them also if a change has deleted it."""
    files = [plugin.entry, plugin.manifest, plugin.codex_manifest, *hooks.hook_files(tree, plugin)]
    return [join(plugin.folder, MANIFEST), *(file.path for file in files if file)]


def check_plugin(tree: Tree, plugin: Plugin, clients: Sequence[str]) -> Iterator[Problem]:
    if plugin.codex_manifest:
        yield from check_file(plugin.codex_manifest, CODEX, clients)
        yield from check_codex_skills(tree, plugin)
    if plugin.manifest:
        readers = clients
        if plugin.codex_manifest:
            readers = [CLAUDE_CODE]  # Codex reads its own
        yield from check_file(plugin.manifest, CODEX, readers)
    yield from require_name(plugin.own, PLUGIN_LOST)
    yield from check_kind(plugin.own, "version", STRING, PLUGIN_LOST)
    yield from check_kind(plugin.own, "dependencies", LIST, PLUGIN_LOST)
    yield from check_parts(tree, plugin)
    yield from check_against_manifest(plugin)
    for file in hooks.hook_files(tree, plugin):
        yield from check_file(file, CLAUDE_CODE, clients)
        yield from hooks.check_events(file)
    yield from hooks.check_scripts(tree, plugin)
