"""Finding agents and slash commands: the Markdown files that Claude Code loads from a project or a plugin."""

from collections.abc import Iterable, Iterator
from enum import Enum, auto
from typing import NamedTuple

from guard.plugins.find import OWN_AGENTS, OWN_COMMANDS, around
from guard.plugins.model import Plugin
from guard.plugins.tree import Tree
from guard.repo.listing import Entry
from guard.skills.find import SKILL_FILE, base_name


class Kind(Enum):
    OWN_AGENT = auto()  # of the project, in .claude/agents
    PLUGIN_AGENT = auto()
    COMMAND = auto()


class Prompt(NamedTuple):
    kind: Kind
    path: str  # where the client finds it
    file: Entry  # what that leads to


def own_prompts(tree: Tree, paths: Iterable[str]) -> Iterator[Prompt]:
    """All of those in the project's folders that hold one of the paths."""
    for folder in around(paths):
        spelt = "/" + tree.snapshot.in_context(folder)
        if spelt.endswith("/" + OWN_AGENTS):
            yield from _below(tree, folder, Kind.OWN_AGENT)
        elif spelt.endswith("/" + OWN_COMMANDS):
            yield from _below(tree, folder, Kind.COMMAND)


def plugin_prompts(tree: Tree, plugin: Plugin) -> Iterator[Prompt]:
    if not plugin.is_for_claude_code:
        return
    for place in plugin.places("agents"):
        yield from _below(tree, place, Kind.PLUGIN_AGENT)
    for place in plugin.places("commands"):
        yield from _below(tree, place, Kind.COMMAND)


def _below(tree: Tree, place: str, kind: Kind) -> Iterator[Prompt]:
    for path, file in tree.below(place):
        name = base_name(path)
        if name.lower().endswith(".md") and not name.lower().startswith("readme.") and name != SKILL_FILE:
            yield Prompt(kind, path, file)
