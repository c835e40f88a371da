"""`guard init --agents`: having Claude Code and Codex call `guard hook edit` after each of their edits."""

import json
import os
import re
import shutil
from collections.abc import Collection
from typing import NamedTuple

from guard.core import jsonfile
from guard.core.errors import ConfigError, UsageError
from guard.core.files import relative_to, write_atomically
from guard.core.nodes import LIST, MAPPING, Node
from guard.core.source import BOM, Source, UnreadableError

_COMMAND = "guard hook edit"
_IS_WIRED = r"(?<![\w-])guard(?:\.exe)?[\\\"']* hook edit"  # also by a path, or through another launcher
_EVERY_TOOL = ("", "*", ".*")


class _Client(NamedTuple):
    id: str  # as in `skills.clients`
    name: str
    signs: tuple[str, ...]  # that a repository uses it; folders end with a slash
    settings: str
    edit_tools: tuple[str, ...]
    older_tools: tuple[str, ...] = ()  # that only earlier releases of the client have
    next_step: str = ""
    other_settings: str = ""  # where the user may have put the hook instead


_CLAUDE = _Client(
    id="claude-code",
    name="Claude Code",
    signs=(".claude/", ".claude-plugin/", "CLAUDE.md"),
    settings=".claude/settings.json",
    edit_tools=("Write", "Edit"),
    older_tools=("MultiEdit",),
)
_CODEX = _Client(
    id="codex",
    name="Codex",
    signs=(".codex/", ".codex-plugin/", ".agents/", "AGENTS.md"),
    settings=".codex/hooks.json",
    edit_tools=("apply_patch",),
    next_step="Codex skips a hook until you trust it: run /hooks there.",
    other_settings=".codex/config.toml",
)


class Wiring(NamedTuple):
    lines: list[str]
    is_done: bool  # false if an edit is left to the user


def wire_agents(root: str, write: bool, clients: Collection[str] = ()) -> Wiring:
    """`clients` are those that the config names. Nothing is written unless every file can be merged."""
    used = [client for client in (_CLAUDE, _CODEX) if client.id in clients or _shows_signs(root, client)]
    edits = {client: _merged(root, client) for client in used or [_CLAUDE]}
    lines = []
    for client, text in edits.items():
        if text is None:
            lines.append(f"{client.name} already calls `{_COMMAND}`.")
            continue
        if write:
            path = os.path.realpath(os.path.join(root, client.settings))
            os.makedirs(os.path.dirname(path), exist_ok=True)
            write_atomically(path, text.encode())
            lines.append(f"Added `{_COMMAND}` to {client.settings}, for {client.name}; commit it.")
        else:
            lines.append(f"For {client.name}, merge this into {client.settings}, or run `guard init --agents --write`:")
            lines += _with_hook(Source("{}"), client).splitlines()
        if client.next_step:
            lines.append(client.next_step)
    if not shutil.which("guard"):
        lines.append("The agents look for `guard` on PATH, and it is not there now.")
    return Wiring(lines, is_done=write or not any(edits.values()))


def _shows_signs(root: str, client: _Client) -> bool:
    return any(os.path.lexists(os.path.join(root, sign)) for sign in client.signs)


def _read(root: str, name: str) -> bytes:
    try:
        with open(os.path.join(root, name), "rb") as file:
            return file.read()
    except FileNotFoundError:
        return b""
    except NotADirectoryError:
        raise UsageError(f"{os.path.dirname(name)} is a file where a folder of settings belongs; remove it") from None


def _merged(root: str, client: _Client) -> str | None:
    """The settings with the hook added, or None if they have it."""
    if client.other_settings and re.search(b"(?m)^[^#\n]*" + _IS_WIRED.encode(), _read(root, client.other_settings)):
        return None
    try:
        source = Source.from_bytes(_read(root, client.settings))
        if not source.text.strip():
            source = Source("{}\n")
        text = _with_hook(source, client)
    except UnreadableError as error:
        raise ConfigError(client.settings, error.line, error.column, error.message, error.hint) from None
    if text == source.text:
        return None
    if relative_to(root, os.path.realpath(os.path.join(root, client.settings))) is None:
        raise UsageError(f"{client.settings} leads out of the repository through a link; add `{_COMMAND}` by hand")
    if source.has_bom:
        return BOM + text
    return text


def _with_hook(source: Source, client: _Client) -> str:
    """Only adds text, so the user's order, spacing and spelling stay."""
    matcher = "|".join(client.edit_tools + client.older_tools)
    entry = {"matcher": matcher, "hooks": [{"type": "command", "command": _COMMAND}]}
    top = jsonfile.load(source)
    _require(source, top, MAPPING, "the file")
    hooks = top.get("hooks")
    if not hooks:
        return _extended(source, top, {"hooks": {"PostToolUse": [entry]}})
    _require(source, hooks, MAPPING, "`hooks`")
    entries = hooks.get("PostToolUse")
    if not entries:
        return _extended(source, hooks, {"PostToolUse": [entry]})
    _require(source, entries, LIST, "`PostToolUse`")
    if all(any(_calls_guard(each, tool) for each in entries.items) for tool in client.edit_tools):
        return source.text
    return _extended(source, entries, [entry])


def _calls_guard(entry: Node, tool: str) -> bool:
    matcher = entry.get("matcher")
    if matcher and matcher.text not in _EVERY_TOOL and tool not in re.findall(r"\w+", matcher.text):
        return False
    return any(re.search(_IS_WIRED, value.text) for value in entry.scalars())


def _require(source: Source, node: Node, kind: str, what: str) -> None:
    if node.kind != kind:
        raise UnreadableError(f"{what} is {node.kind}, not {kind}", "Mend it first.", *source.place(node.start))


def _extended(source: Source, container: Node, more: object) -> str:
    """The text, with the members of `more` after those of the container."""
    text = source.text
    first_indent = re.search(r"\n([ \t]+)\S", text)
    step = first_indent[1] if first_indent else "  "
    line = source.line(source.place(container.start)[0])
    margin = line[: len(line) - len(line.lstrip())]
    newline = "\r\n" if "\r\n" in text else "\n"
    members = json.dumps(more, indent=step)[1:].replace("\n", newline + margin)
    before = text[: container.end - 1].rstrip()
    if container.value:
        before += ","
    return before + members + text[container.end :]
