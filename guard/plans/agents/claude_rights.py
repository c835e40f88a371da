"""The least that Claude Code must be allowed for a request. In `dontAsk` mode it denies the rest."""

import os
import re
from collections.abc import Iterable, Iterator

from guard.plans.agents.request import Request
from guard.plans.ownership.patterns import Owned, covers, read_entry
from guard.plans.ownership.shapes import ANY_CHARACTER, Segment, Shape

_READING = ("Read", "Glob", "Grep")
_WORKING = ("Edit", "Write", "NotebookEdit", "Bash")


def tools(request: Request) -> tuple[str, ...]:
    """No subagents: the stream does not show all that they spend until the call is over."""
    if request.is_review:
        return _READING
    return *_READING, *_WORKING


def permissions(request: Request) -> dict[str, list[str]]:
    """A rule for `Edit` holds for every tool that writes a file."""
    if request.is_review:
        return {}
    editable = [read_entry(request.task.scratch), *request.owned]
    # A denial beats a grant, and a glob would deny more than it owns, so only plain paths are denied.
    denied = [pattern for pattern in request.off_limits if pattern.named and not covers(pattern, request.task.scratch)]
    # In a rule for Bash a `*` matches any arguments, and a command with a glob is denied whatever the rule.
    checks = [_rule("Bash", check.strip()) for check in request.texts("checks") if check.strip() and "*" not in check]
    return {
        "allow": [*_edit_rules(request.root, editable), *checks],
        "deny": list(_edit_rules(request.root, denied)),
    }


def _edit_rules(root: str, patterns: Iterable[Owned]) -> Iterator[str]:
    """From the file system's root, written `//`, since a relative rule without a folder matches at any depth."""
    drive, path = os.path.splitdrive(root)
    start = _literal(f"{drive.rstrip(':').lower()}{path}".replace(os.sep, "/").strip("/"))
    for pattern in patterns:
        globs = [_literal(name) or "**" for name in pattern.named] or map(_glob, pattern.shapes)
        for glob in dict.fromkeys(globs):
            yield _rule("Edit", f"//{start}/{glob}")


def _glob(shape: Shape) -> str:
    """As in `.gitignore`, where a pattern also covers all below what it matches."""
    first, *later = shape
    segments = list(map(_segment, first))
    for run in filter(None, later):
        segments += ["**", *map(_segment, run)]
    return "/".join(segments)


def _segment(segment: Segment) -> str:
    return "*".join(map(_literal, segment)).replace(ANY_CHARACTER, "?")


def _literal(text: str) -> str:
    return re.sub(r"[\[*?]", r"[\g<0>]", text)


def _rule(tool: str, content: str) -> str:
    escaped = re.sub(r"[\\()]", r"\\\g<0>", content)
    return f"{tool}({escaped})"
