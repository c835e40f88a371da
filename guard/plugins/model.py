"""Plugins and marketplaces, and finding those that some paths bear on."""

import posixpath
from collections.abc import Collection, Iterator
from typing import NamedTuple

from guard.core.paths import join, with_parents
from guard.plugins.find import CODEX_MANIFEST, MANIFEST, MARKETPLACE, homes
from guard.plugins.tree import Tree
from guard.plugins.values import JsonFile, Value


def inside(folder: str, written: str) -> str | None:
    """What a path of a manifest means, or None if it leads out of the folder that it starts from."""
    path = posixpath.normpath(written)
    if path.partition("/")[0] in ("", ".."):
        return None
    if path == ".":
        return folder
    return join(folder, path)


class Marketplace(NamedTuple):
    folder: str
    file: JsonFile

    @property
    def entries(self) -> list[Value]:
        return self.file.root.get("plugins").items

    def source_of(self, entry: Value) -> str:
        """A local source as written, but with `pluginRoot` before a bare name. It is "" for any other source."""
        source = entry.get("source").text
        base = self.file.root.get("metadata").get("pluginRoot").text
        if base and source not in ("", ".") and "/" not in source:
            return f"./{base.removeprefix('./').rstrip('/')}/{source}"
        return source


class Plugin(NamedTuple):
    """A folder that a marketplace offers under several names is a plugin for each of them."""

    folder: str
    manifest: JsonFile | None
    codex_manifest: JsonFile | None
    entry: Value  # in a marketplace; absent if none offers the plugin

    @property
    def own(self) -> Value:
        """What `.claude-plugin/plugin.json` says."""
        if self.manifest:
            return self.manifest.root
        return Value()

    @property
    def for_codex(self) -> Value:
        """What the manifest says that Codex reads."""
        if self.codex_manifest:
            return self.codex_manifest.root
        return self.own

    @property
    def is_for_claude_code(self) -> bool:
        return bool(self.manifest or self.entry)

    @property
    def name(self) -> str:
        return self.entry.get("name").text or self.own.get("name").text or self.for_codex.get("name").text

    @property
    def version(self) -> Value:
        """The version by which Claude Code decides on an update."""
        return self.own.get("version") or self.entry.get("version")

    def declared(self, key: str) -> list[Value]:
        """What the manifest and the entry give for a kind of part: paths, or the parts themselves."""
        return [*self.own.get(key).one_or_many, *self.entry.get(key).one_or_many]

    def listed(self, key: str) -> list[str]:
        """The paths that are declared for a kind of part, from the repository's root."""
        paths = [inside(self.folder, value.text) for each in self.declared(key) for value in paths_in(key, each)]
        return [path for path in paths if path is not None]

    def places(self, key: str) -> list[str]:
        """Where the `agents` or `commands` are. The manifest's list replaces the default folder."""
        if self.own.get(key):
            return self.listed(key)
        return [join(self.folder, key), *self.listed(key)]


def paths_in(key: str, declared: Value) -> list[Value]:
    """Commands can also be given as a mapping of names to `{"source": PATH}`."""
    candidates = [declared]
    if key == "commands":
        candidates += [command.get("source") for command in declared.pairs.values()]
    return [value for value in candidates if value.is_text]


class Offer(NamedTuple):
    folder: str
    entry: Value


class Found(NamedTuple):
    marketplaces: list[Marketplace]
    plugins: list[Plugin]


def find(tree: Tree, paths: Collection[str]) -> Found:
    """The marketplaces above these paths, and the plugins that hold one of them or whose marketplace is one."""
    near = with_parents(paths)
    folders = list(homes(tree.snapshot, paths))
    tree.read_json(join(folder, MARKETPLACE) for folder in folders)
    marketplaces = list(_marketplaces(tree, folders))
    offers = [offer for marketplace in marketplaces for offer in _offers(tree, marketplace, near)]
    offered = {offer.folder for offer in offers}
    offers += [Offer(folder, Value()) for folder in folders if folder not in offered]
    tree.read_json(join(offer.folder, name) for offer in offers for name in (MANIFEST, CODEX_MANIFEST))
    plugins = []
    for folder, entry in offers:
        plugin = Plugin(folder, tree.json(join(folder, MANIFEST)), tree.json(join(folder, CODEX_MANIFEST)), entry)
        if plugin.is_for_claude_code or plugin.codex_manifest:
            plugins.append(plugin)
    return Found(marketplaces, plugins)


def _marketplaces(tree: Tree, folders: list[str]) -> Iterator[Marketplace]:
    for folder in folders:
        file = tree.json(join(folder, MARKETPLACE))
        if file:
            yield Marketplace(folder, file)


def _offers(tree: Tree, marketplace: Marketplace, near: set[str]) -> Iterator[Offer]:
    wants_all = join(marketplace.folder, MARKETPLACE) in near
    for entry in marketplace.entries:
        source = marketplace.source_of(entry)
        folder = inside(marketplace.folder, source)
        if not source or folder is None:
            continue
        real = tree.snapshot.resolve(folder)
        if real is not None and (wants_all or folder in near or real in near) and tree.is_folder(real):
            yield Offer(real, entry)
