"""Entries of `owns`, and whether two of them can name one path.

An entry becomes a string of tokens that matches a path with `/` appended: characters, `?`, `*`, and two of our own.
"""

import re
from collections.abc import Callable

Owned = str
# Where a path really is, or None if it leaves the repository; and whether a regular file is there.
Locate = Callable[[str], tuple[str | None, bool]]

ANY = "\0"  # any characters, `/` included
OPTIONAL = "\1"  # the two tokens after it may be skipped
WILDCARDS = "?*" + ANY + OPTIONAL
_MAX_LENGTH = 4096  # the longest path in Linux


def read_entry(entry: str, locate: Locate | None = None) -> Owned:
    """Raises ValueError, saying what is wrong with the entry."""
    segments = [segment for segment in entry.split("/") if segment not in ("", ".")]
    _refuse_unsafe(entry, segments)
    plain = next((at for at, segment in enumerate(segments) if "*" in segment or "?" in segment), len(segments))
    is_file = False
    if locate and plain:
        real, is_file = locate("/".join(segments[:plain]))
        if real is None:
            raise ValueError("leads out of the repository through a link")
        if _enters_git(real):
            raise ValueError("leads into `.git` through a link")
        is_file &= plain == len(segments)
        segments[:plain] = real.split("/") if real else []
    if not segments:
        return "?" + ANY
    if segments[-1] == "**":
        segments.pop()
        ending = "?" + ANY
    elif entry.endswith(("/", "/.")) and not is_file:
        ending = "?" + ANY
    else:
        ending = "" if is_file or "*" in segments[-1] or "?" in segments[-1] else ANY
    tokens = (OPTIONAL + ANY if segment == "**" else re.sub(r"\*\*+", ANY, segment) for segment in segments)
    return "".join(token + "/" for token in tokens) + ending


def _refuse_unsafe(entry: str, segments: list[str]) -> None:
    if not entry.strip():
        raise ValueError("is empty")
    if len(entry) > _MAX_LENGTH:
        raise ValueError(f"is longer than the limit of {_MAX_LENGTH:,} characters")
    if "\\" in entry:
        raise ValueError("has a backslash")
    if re.search(r"[\0-\x1f]", entry):
        raise ValueError("has a control character")
    if re.match(r"/|~|[A-Za-z]:", entry):
        raise ValueError("starts outside the repository")
    if ".." in segments:
        raise ValueError("has a `..` segment")
    if _enters_git(entry):
        raise ValueError("lies in `.git`")


def _enters_git(path: str) -> bool:
    """Windows and macOS take several spellings for `.git`."""
    return bool(re.search(r"(?i)(^|/)(\.git|git~1)[. ]*(/|$)", path))


def overlap(first: Owned, second: Owned) -> bool:
    """Walks both patterns along one path at once, and sees whether both can reach their ends."""
    todo, seen = [(0, 0)], set()
    while todo:
        state = i, j = todo.pop()
        if state in seen:
            continue
        seen.add(state)
        one, other = first[i : i + 1], second[j : j + 1]
        if not one and not other:
            return True
        if one == OPTIONAL:
            todo += (i + 1, j), (i + 3, j)
        elif other == OPTIONAL:
            todo += (i, j + 1), (i, j + 3)
        else:
            one_repeats, other_repeats = one in ("*", ANY), other in ("*", ANY)
            if one_repeats:
                todo.append((i + 1, j))
            if other_repeats:
                todo.append((i, j + 1))
            if one and other and _share_a_character(one, other):
                todo.append((i + (not one_repeats), j + (not other_repeats)))
    return False


def _share_a_character(one: str, other: str) -> bool:
    if one == other or ANY in (one, other):
        return True
    return (one in "?*" or other in "?*") and "/" not in (one, other)
