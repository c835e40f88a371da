"""A change in words, for a user to make by hand."""

import difflib
from collections.abc import Iterator

from guard.setup.editing.change import Change
from guard.setup.scripts.lines import pin_in
from guard.setup.site import Site


def proposal(site: Site, change: Change) -> Iterator[str]:
    name = site.shown(change.path)
    new = change.new.splitlines()
    if change.by_hand:
        yield from _step(f"guard cannot edit {name} safely. Merge this into it by hand:", new)
    elif pin_in(change.new):  # nobody would type these, and no teammate will see them
        yield f"{name} needs guard's own script, which keeps what is there running."
    elif change.keep_as:
        yield from _step(f"Rename {name} to {site.shown(change.keep_as)}, and put this executable in its place:", new)
    elif change.executable and not site.exists(change.path):
        yield from _step(f"Create the executable {name}:", new)
    else:
        yield from _edits(name, change.old.splitlines(), new)
        if change.executable and not site.is_executable(change.path):
            yield f"Make {name} executable."


def _edits(name: str, old: list[str], new: list[str]) -> Iterator[str]:
    for kind, start, end, new_start, new_end in difflib.SequenceMatcher(None, old, new).get_opcodes():
        lines = new[new_start:new_end]
        if kind == "insert" and start == 0:
            yield from _step(f"Add at the top of {name}:", lines)
        elif kind == "insert":
            yield from _step(f"Add to {name}, after line {start}:", lines)
        elif kind == "replace":
            yield from _step(f"In {name}, replace {_span(start, end)} with:", lines)
        elif kind == "delete":
            yield f"In {name}, remove {_span(start, end)}."


def _span(start: int, end: int) -> str:
    if end == start + 1:
        return f"line {end}"
    return f"lines {start + 1} to {end}"


def _step(heading: str, lines: list[str]) -> list[str]:
    return [heading, "", *lines, ""]
