"""A plugin's hooks, and the scripts that they run."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from guard.core.nodes import MAPPING
from guard.core.paths import join
from guard.core.rule import Problem
from guard.core.text import quoted, shell_word
from guard.plugins import rules, shell
from guard.plugins.fields import check_kind
from guard.plugins.find import HOOKS
from guard.plugins.model import Plugin
from guard.plugins.tree import Tree
from guard.plugins.values import JsonFile, Value
from guard.repo.listing import EXECUTABLE

_WINDOWS_ONLY = (".bat", ".exe", ".ps1")
_OUTCOME = "this hook fails, and Claude Code goes on without it"


class Hook(NamedTuple):
    event: str
    matcher: str
    handler: Value

    @property
    def words(self) -> list[str]:
        """With `args`, the command is a program's name and no shell reads it."""
        command = self.handler.get("command").text
        arguments = self.handler.get("args")
        if arguments:
            return [command, *(argument.text for argument in arguments.items)]
        return shell.words_of(command)


def hook_files(tree: Tree, plugin: Plugin) -> list[JsonFile]:
    if not plugin.is_for_claude_code:
        return []
    listed = [path for path in plugin.listed("hooks") if path.endswith(".json")]
    paths = dict.fromkeys([join(plugin.folder, HOOKS), *listed])
    return list(filter(None, map(tree.json, paths)))


def hooks_of(tree: Tree, plugin: Plugin) -> Iterator[Hook]:
    """Those of its hooks files, and those that stand in its manifest or entry."""
    tables = [file.root.get("hooks") for file in hook_files(tree, plugin)]
    tables += [inline.get("hooks") or inline for inline in plugin.declared("hooks")]
    for table in tables:
        for event, groups in table.pairs.items():
            for group in groups.items:
                for handler in group.get("hooks").items:
                    yield Hook(event, group.get("matcher").text, handler)


def check_events(file: JsonFile) -> Iterator[Problem]:
    root = file.root
    yield from check_kind(root, "hooks", MAPPING, "Claude Code loses these hooks")
    groups = [group for value in root.pairs.values() for group in value.items]
    if not root.get("hooks") and any(group.get("hooks") for group in groups):
        message = "the events are not under `hooks`; Claude Code loses these hooks"
        yield root.problem(rules.FIELD, message, 'Write `{"hooks": {"EVENT": [...]}}`.')


def check_scripts(tree: Tree, plugin: Plugin) -> Iterator[Problem]:
    for hook in hooks_of(tree, plugin):
        command = hook.handler.get("command")
        for script in shell.scripts_run_by(hook.words):
            path = join(plugin.folder, script.path)
            if tree.is_missing(path):
                message = f"the plugin has no {quoted(script.path)}; {_OUTCOME}"
                problem = command.problem(rules.HOOK_SCRIPT, message, "Correct the path, or add the script.")
                yield tree.unless_ignored(problem, path)
            elif script.is_direct and _lacks_permission(tree, path):
                message = f"{quoted(script.path)} is not executable; {_OUTCOME}"
                word = shell_word(path)
                hint = f"Run `chmod +x {word}` and stage it; on Windows, `git add --chmod=+x {word}`."
                yield command.problem(rules.HOOK_SCRIPT, message, hint)


def _lacks_permission(tree: Tree, path: str) -> bool:
    has_modes = tree.snapshot.repo is not None or os.name != "nt"
    file = tree.file(path)
    return has_modes and file is not None and file.mode != EXECUTABLE and not path.endswith(_WINDOWS_ONLY)
