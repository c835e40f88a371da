"""Rules about copies that differ, and how their problems are worded."""

from collections.abc import Iterator

from guard.core.rule import ERROR, WARNING, Problem, Rule
from guard.core.text import shell_word, some
from guard.drift.mirrors.copies import Contents, Copy, blob_of, differences, edited, source_among

mirror = Rule(
    "drift-mirror",
    ERROR,
    """A skill differs between folders that `skills.mirrors` declares, or is missing from one.

    `guard skills sync` copies it from the side that changed. A link to the same folder counts as an equal copy.
    """,
    on_folders=True,
)
sibling = Rule(
    "drift-copy",
    WARNING,
    """A skill differs between sibling client folders, such as `.claude/skills` and `.agents/skills`.

    Each client then follows other instructions under one name. A commit or a range is told only if the copies agreed
    before it. Declare the folders in `skills.mirrors` to make this an error.
    """,
    on_folders=True,
)
RULES = (mirror, sibling)


def problems(rule: Rule, copies: list[Copy], before: dict[str, Contents], needs_from: bool) -> Iterator[Problem]:
    """`needs_from` is for copies that a plain `guard skills sync` would not mend."""
    source = source_among(copies, before)
    if not source:
        yield from _without_source(rule, copies, bool(edited(copies, before)))
        return
    command = "guard skills sync"
    if needs_from:
        command = sync_from(source)
    hint = f"Run `{command}` and commit the result."
    for copy in copies:
        if copy.contents == source.contents:
            continue
        if not source.contents:
            yield Problem(rule, f"this mirror is missing now, but {copy.path} remains", hint, path=source.path)
        elif not copy.contents:
            yield Problem(rule, f"the mirror of {source.path}, which holds the edit, is missing", hint, path=copy.path)
        else:
            message = f"this copy holds a new edit that {copy.path} lacks, in {_files(source, copy)}"
            yield Problem(rule, message, hint, path=source.path)


def _without_source(rule: Rule, copies: list[Copy], are_edited: bool) -> Iterator[Problem]:
    first = next(copy for copy in copies if copy.contents)
    why = "neither holds a new edit"
    if are_edited:
        why = "more than one copy was edited"
    for copy in copies:
        if not copy.contents:
            hint = f"Run `{sync_from(first)}` to copy it here."
            yield Problem(rule, f"the mirror of {first.path} is missing", hint, path=copy.path)
        elif copy.contents != first.contents:
            message = f"this copy differs from {first.path} in {_files(first, copy)}; {why}"
            hint = f"Choose the right one: `{sync_from(first)}` or `--from {shell_word(copy.path)}`."
            yield Problem(rule, message, hint, path=copy.path)


def sync_from(copy: Copy) -> str:
    return f"guard skills sync --from {shell_word(copy.path)}"


def _files(one: Copy, other: Copy) -> str:
    names = []
    for name in differences(one, other):
        if blob_of(one.contents, name) == blob_of(other.contents, name):
            name += " (its mode)"
        names.append(name)
    return some(names, 10)
