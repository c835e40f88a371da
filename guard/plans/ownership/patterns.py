"""What an entry of `owns` means."""

import re
from itertools import product, takewhile
from typing import NamedTuple

from guard.plans.ownership import braces
from guard.plans.ownership.layout import Layout
from guard.plans.ownership.shapes import Shape, overlap, shape_of_glob, shape_of_path

MAX_LENGTH = 4096  # the longest path in Linux
_MAX_INNER_GAPS = 4  # each doubles the shapes of an entry

# What is added to an entry, to make a glob of the files that it stands for.
_ITSELF = ""
_ALL_BELOW = "/*/**"
_ITSELF_AND_BELOW = "/**"


class Owned(NamedTuple):
    # The paths that it stands for as the repository is now. Two entries clash if these overlap.
    shapes: tuple[Shape, ...]
    # For an entry without a wildcard, the path as written and as links lead it. Its task may edit that and all below
    # it, and so can turn a file into a folder, or move a submodule.
    named: tuple[str, ...] = ()
    is_new: bool = False  # a path that does not exist yet, and so may become a file or a folder


class EntryError(ValueError):
    """Its text completes the sentence "the owned path ..."."""

    def __init__(self, fault: str, hint: str = "Name a path inside the repository, from its root and with `/`."):
        super().__init__(fault)
        self.hint = hint


def covers(pattern: Owned, path: str) -> bool:
    """Whether the entry lets its task add, change or delete this file."""
    if any(f"{path}/".startswith(f"{name}/") for name in pattern.named):
        return True
    file = shape_of_path(path)
    return any(overlap(shape, file) for shape in pattern.shapes)


def read_entry(entry: str, layout: Layout | None = None) -> Owned:
    """Raises EntryError for an entry that is unsafe or cannot mean what it seems to."""
    layout = layout or Layout()
    segments = [segment for segment in entry.split("/") if segment not in ("", ".")]
    _refuse_unsafe(entry, segments)
    _refuse_other_syntax(entry, segments, layout)
    plain = list(takewhile(_is_plain, segments))
    written = "/".join(plain)
    real = _resolve(written, layout)
    start = [name for name in real.split("/") if name]
    is_folder = entry.endswith(("/", "/."))
    if len(plain) == len(segments):
        ending = _ending_of_path(real, is_folder, layout)
        return Owned((shape_of_glob(ending, start),), (written, real), is_new=ending == _ITSELF_AND_BELOW)
    glob = "/".join(segments[len(plain) :]) + _ending_of_glob(segments[-1], is_folder, layout)
    return Owned(tuple(shape_of_glob(each, start) for each in _without_inner_gaps(glob)))


def _is_plain(segment: str) -> bool:
    return "*" not in segment and "?" not in segment


def _resolve(path: str, layout: Layout) -> str:
    real = layout.resolve(path)
    if real is None:
        raise EntryError("leads out of the repository through a link")
    if enters_git(real):
        raise EntryError("leads into `.git` through a link")
    return real


def _ending_of_path(path: str, is_folder: bool, layout: Layout) -> str:
    if layout.is_file(path):
        return _ITSELF
    if is_folder or not path or layout.is_folder(path):
        return _ALL_BELOW
    return _ITSELF_AND_BELOW


def _ending_of_glob(last: str, is_folder: bool, layout: Layout) -> str:
    if is_folder or last == "**":
        return _ALL_BELOW
    if not _is_plain(last) or _names_files(last, layout):
        return _ITSELF
    return _ITSELF_AND_BELOW


def _names_files(name: str, layout: Layout) -> bool:
    """Whether the name that ends a glob, as in `**/package.json`, is that of files alone."""
    if layout.has_folder_named(name):
        return False
    has_suffix = "." in name[1:]
    return has_suffix or layout.has_file_named(name)


def _without_inner_gaps(glob: str) -> list[str]:
    """Globs that together match the same paths, with `**` only as a segment: `a**b` is `a*b` or `a*/**/*b`."""
    first, *rest = re.split(r"\*{3,}|(?<=[^/])\*\*+|\*\*+(?=[^/])", glob)
    if len(rest) > _MAX_INNER_GAPS:
        fault = f"has more than the limit of {_MAX_INNER_GAPS} `**` inside names"
        raise EntryError(fault, "Write `*` within a name, and `/**/` between folders.")
    choices = [("*" + piece, "*/**/*" + piece) for piece in rest]
    return [first + "".join(chosen) for chosen in product(*choices)]


def _refuse_unsafe(entry: str, segments: list[str]) -> None:
    if not entry.strip():
        raise EntryError("is empty")
    if len(entry) > MAX_LENGTH:
        raise EntryError(f"is longer than the limit of {MAX_LENGTH:,} characters")
    if "\\" in entry:
        raise EntryError("has a backslash")
    if re.search(r"[\0-\x1f]", entry):
        raise EntryError("has a control character")
    if re.match(r"/|~|[A-Za-z]:", entry):
        raise EntryError("starts outside the repository")
    if ".." in segments:
        raise EntryError("has a `..` segment")
    if enters_git(entry):
        raise EntryError("lies in `.git`")


def _refuse_other_syntax(entry: str, segments: list[str], layout: Layout) -> None:
    """That of shells and of `.gitignore`. A name that really has such signs, as a template's folder may, is no slip."""

    def exists(depth: int) -> bool:
        path = "/".join(segments[:depth])
        return layout.is_file(path) or layout.is_folder(path)

    braced = [depth for depth, segment in enumerate(segments, 1) if "{" in segment or "}" in segment]
    if braced and not exists(braced[-1]):
        raise EntryError("has braces, which guard does not expand", braces.advice(entry))
    if entry.startswith("!") and not exists(1):
        hint = "List only what the task may edit. If the name does start with `!`, write `./` before it."
        raise EntryError("starts with `!`, which takes no path away", hint)


def enters_git(path: str) -> bool:
    """Windows and macOS take several spellings for `.git`."""
    return bool(re.search(r"(?i)(^|/)(\.git|git~1)[. ]*(/|$)", path))
