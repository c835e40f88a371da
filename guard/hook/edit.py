"""`guard hook edit`: an agent's PostToolUse hook. It never blocks the agent, whatever happens."""

import json
import os
import re
import sys

from guard.core.console import write_json
from guard.core.errors import GuardError, reason
from guard.core.text import decode, printable
from guard.engine.edit_filter import may_matter

_PATCH_HEADER = r"(?m)^\*\*\* (?:Add File|Update File|Delete File|Move to): (.*)"


def edit() -> int:
    try:
        news = _review(_edited_paths(sys.stdin.buffer.read()))
    except Exception as error:
        news = printable(f"guard could not check this edit: {reason(error)}")
    if news:  # the clients show the model nothing of a hook's plain output
        write_json({"hookSpecificOutput": {"hookEventName": "PostToolUse", "additionalContext": news}})
    return 0


def _edited_paths(raw: bytes) -> list[str]:
    """Claude Code names one file. Codex gives the text of a patch."""
    try:
        event = json.loads(decode(raw).removeprefix("\ufeff"))
    except ValueError:
        event = None
    if not isinstance(event, dict) or "tool_input" not in event:
        raise GuardError("its input is not the JSON of a PostToolUse hook")
    call = event["tool_input"]
    paths = [path.strip() for path in re.findall(_PATCH_HEADER, _patch(call))]
    if isinstance(call, dict) and isinstance(call.get("file_path"), str):
        paths.append(call["file_path"])
    return [os.path.join(event.get("cwd") or "", path) for path in paths]


def _patch(call: object) -> str:
    """It is a call's whole input, its command, or one of that command's words."""
    if isinstance(call, dict):
        call = call.get("command")
    if isinstance(call, list):
        return "\n".join(map(str, call))
    return str(call)


def _review(paths: list[str]) -> str:
    # A client's folder of skills is often a link, so each path is taken to where its folder really is.
    real = [os.path.join(os.path.realpath(folder), name) for folder, name in map(os.path.split, paths)]
    chosen = [path for path in dict.fromkeys(real) if may_matter(path)]
    if not chosen:
        return ""
    from guard.engine import editing

    edits = editing.check(chosen)
    for each in edits:
        if each.indexed_in:
            from guard.library.hooks import refresh_edited

            refresh_edited(each.indexed_in, each.context.loader, each.context.snapshot, each.sound, each.around)
    return editing.news(edits)
