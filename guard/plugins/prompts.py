"""Finding agents and slash commands: the Markdown files that Claude Code loads from a project or a plugin."""

from collections.abc import Collection, Iterator
from enum import Enum, auto
from typing import NamedTuple

from guard.core.paths import base_name, join, with_parents
from guard.plugins.find import OWN_AGENTS, OWN_COMMANDS, OWN_FOLDER
from guard.plugins.model import Plugin
from guard.plugins.tree import Tree
from guard.repo.listing import Entry
from guard.skills.find import SKILL_FILE


class Kind(Enum):
    OWN_AGENT = auto()  # of the project, in .claude/agents
    PLUGIN_AGENT = auto()
    COMMAND = auto()


class Place(NamedTuple):
    kind: Kind
    path: str  # of a folder, or of one file


class Prompt(NamedTuple):
    kind: Kind
    path: str  # where the client finds it
    file: Entry  # what that leads to


def own_places(tree: Tree, paths: Collection[str]) -> Iterator[Place]:
    """The project's folders that hold one of the paths, or that a linked `.claude` among them leads to."""
    linked = [join(path, name) for path in paths if base_name(path) == OWN_FOLDER for name in ("agents", "commands")]
    for folder in with_parents([*paths, *linked]):
        spelt = "/" + tree.snapshot.in_context(folder)
        if spelt.endswith("/" + OWN_AGENTS):
            yield Place(Kind.OWN_AGENT, folder)
        elif spelt.endswith("/" + OWN_COMMANDS):
            yield Place(Kind.COMMAND, folder)


def plugin_places(plugin: Plugin) -> list[Place]:
    if not plugin.is_for_claude_code:
        return []
    agents = [Place(Kind.PLUGIN_AGENT, path) for path in plugin.places("agents")]
    return agents + [Place(Kind.COMMAND, path) for path in plugin.places("commands")]


def prompts_at(tree: Tree, place: Place) -> Iterator[Prompt]:
    for path, file in tree.below(place.path):
        name = base_name(path)
        if name.lower().endswith(".md") and not name.lower().startswith("readme.") and name != SKILL_FILE:
            yield Prompt(place.kind, path, file)
