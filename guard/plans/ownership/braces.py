"""What to write instead of an entry with a shell's braces."""

import re

_MOST = 16
_INNERMOST = r"\{([^{},]*,[^{}]*)\}"


def advice(entry: str) -> str:
    entries = _expanded(entry)
    if len(entries) > _MOST or any("{" in each or "}" in each for each in entries):
        return "Write one entry for each path. Where a brace is part of a name, write `?` for it."
    return "Write these entries instead: " + ", ".join(f"`{each}`" for each in entries) + "."


def _expanded(entry: str) -> list[str]:
    """As a shell would expand it, until there are too many to show."""
    done: dict[str, None] = {}
    todo = [entry]
    for _ in range(_MOST * _MOST):
        if not todo:
            break
        text = todo.pop()
        group = re.search(_INNERMOST, text)
        if not group:
            done[text] = None
            continue
        for choice in reversed(group[1].split(",")[: _MOST + 1]):
            todo.append(text[: group.start()] + choice.strip() + text[group.end() :])
    return [*done, *todo]
