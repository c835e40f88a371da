"""Checking a marketplace, and each of its entries against the plugin that it offers."""

from collections.abc import Iterator, Sequence

from guard.core.nodes import LIST, MAPPING, STRING
from guard.core.rule import Problem
from guard.core.text import quoted
from guard.plugins import paths, rules
from guard.plugins.fields import check_file, check_kind, require, require_name
from guard.plugins.model import Marketplace, Plugin, inside
from guard.plugins.tree import Tree
from guard.plugins.values import Value
from guard.skills.clients import CODEX

_ALL_LOST = "Claude Code cannot add the marketplace"
_ONE_LOST = "Claude Code cannot install this plugin"
_CONFLICTING = ("skills", "agents", "commands", "hooks")


def check_marketplace(tree: Tree, marketplace: Marketplace, clients: Sequence[str]) -> Iterator[Problem]:
    yield from check_file(marketplace.file, CODEX, clients)
    root = marketplace.file.root
    yield from require_name(root, _ALL_LOST)
    yield from require(root, "owner", MAPPING, _ALL_LOST)
    yield from require(root.get("owner"), "name", STRING, _ALL_LOST)
    yield from require(root, "plugins", LIST, _ALL_LOST)
    for entry in marketplace.entries:
        if entry.node.kind is MAPPING:
            yield from require_name(entry, _ONE_LOST)
            yield from check_kind(entry, "version", STRING, _ONE_LOST)
            yield from _check_source(tree, marketplace, entry)
        else:
            message = f"this entry is {entry.node.describe()}, not a mapping; {_ONE_LOST}"
            yield entry.problem(rules.FIELD, message, 'Write `{"name": "...", "source": "./..."}`.')
    yield from _repeated_names(marketplace)


def _check_source(tree: Tree, marketplace: Marketplace, entry: Value) -> Iterator[Problem]:
    source = entry.get("source")
    if source.node.kind is MAPPING:
        return  # in another repository or a registry
    if not source.is_text:
        yield from require(entry, "source", STRING, _ONE_LOST)
        return
    written = marketplace.source_of(entry)
    folder = inside(marketplace.folder, written)
    if folder is None or not (written == "." or paths.is_well_written(written)):
        yield paths.badly_written(tree, marketplace.folder, source, "marketplace", _ONE_LOST)
    elif tree.file(folder):
        message = f"{quoted(folder)} is a file; {_ONE_LOST}"
        yield source.problem(rules.PATH_FORM, message, "Name the plugin's folder.")
    elif tree.is_missing(folder):
        yield paths.dead(tree, source, folder, _ONE_LOST)


def _repeated_names(marketplace: Marketplace) -> Iterator[Problem]:
    seen: dict[str, Value] = {}
    for entry in marketplace.entries:
        name = entry.get("name")
        if name.text in seen:
            line, _ = name.source.place(seen[name.text].node.start)
            message = f"the entry on line {line} is named {quoted(name.text)} too; only one can be installed"
            yield name.problem(rules.DUPLICATE_NAME, message, "Rename or remove one of them.")
        elif name.text:
            seen[name.text] = name


def check_against_manifest(plugin: Plugin) -> Iterator[Problem]:
    entry = plugin.entry
    listed = [key for key in _CONFLICTING if entry.get(key)]
    if plugin.manifest and listed and entry.get("strict").node.value is False:
        message = f"this entry lists `{listed[0]}`, and {plugin.manifest.path} exists; Claude Code loads neither"
        yield entry.get("strict").problem(rules.CONFLICT, message, 'Remove `"strict": false`, or the manifest.')
    own_name = plugin.for_codex.get("name")
    if _differ(entry.get("name"), own_name):
        message = f"{own_name.path} names this plugin {quoted(own_name.text)}; Codex cannot install it"
        yield entry.get("name").problem(rules.NAME_MISMATCH, message, "Give both the same name.")
    own_version = plugin.own.get("version")
    if _differ(entry.get("version"), own_version):
        message = f"{own_version.path} has the version {quoted(own_version.text)}, which is the one that counts"
        yield entry.get("version").problem(rules.VERSION_MISMATCH, message, "Make them agree, or remove this one.")


def _differ(first: Value, second: Value) -> bool:
    return bool(first.text and second.text) and first.text != second.text
