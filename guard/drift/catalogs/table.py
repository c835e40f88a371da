"""Finding the catalogs in a Markdown file, and the rows that each holds."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from guard.core.paths import folder_of, join
from guard.core.text import one_line
from guard.skills.find import is_skill_file

HEADER = ("| Skill | Description |", "| --- | --- |")

_FENCE = r"\s*(`{3,}(?=[^`]*$)|~{3,})(.*)"
_START = r"\ufeff? {0,3}<!--\s*guard:\s*catalog(\s.*|)-->"
_END = r" {0,3}<!--\s*guard:\s*end\s*-->"
_LINK = r"\| ?\[(?:[^\\\]]|\\.)*\]\(([^():\s]*)\) ?\|"


class Catalog(NamedTuple):
    file: str
    folder: str  # that it is narrowed to, from the root
    line: int  # of the opening comment
    lines: list[str] | None  # between the comments; None if the closing one is missing


class Table(NamedTuple):
    """What a catalog holds now."""

    rows: dict[str, str]  # by the skill's folder, without the padding that formatters add
    strays: list[str]  # other lines, and rows that come twice
    has_header: bool


def catalogs_in(file: str, text: str) -> Iterator[Catalog]:
    """The comments do not count inside a code fence, where they are an example."""
    lines = text.split("\n")
    opened: Catalog | None = None
    for number, line in _outside_fences(lines):
        start = re.fullmatch(_START, line)
        if start:
            if opened:
                yield opened
            opened = Catalog(file, _folder(file, start[1]), number, None)
        elif opened and re.fullmatch(_END, line):
            yield opened._replace(lines=lines[opened.line : number - 1])
            opened = None
    if opened:
        yield opened


def _outside_fences(lines: list[str]) -> Iterator[tuple[int, str]]:
    """The numbered lines that hold a comment."""
    fence = ""
    for number, line in enumerate(lines, 1):
        if line.startswith("|"):
            continue
        mark = re.match(_FENCE, line)
        if mark and not fence:
            fence = mark[1]
        elif mark and mark[1].startswith(fence) and not mark[2].strip():
            fence = ""
        elif not fence and "<!--" in line:
            yield number, line.rstrip()


def _folder(file: str, written: str) -> str:
    """From the root or, if it starts with `./` or `../`, from the file."""
    path = written.strip().strip("\"'`").replace("\\", "/")
    if path.partition("/")[0] in (".", ".."):
        path = join(folder_of(file), path)
    return _normal(path.lstrip("/"))


def _normal(path: str) -> str:
    normal = posixpath.normpath(path)
    if normal == ".":
        return ""
    return normal


def table_of(catalog: Catalog) -> Table:
    lines = [one_line(line) for line in catalog.lines or () if line.strip()]
    has_header = lines[:1] == [HEADER[0]] and bool(re.fullmatch(r"\|( ?:?-+:? ?\|){2}", "".join(lines[1:2])))
    if has_header:
        del lines[:2]
    rows = {}
    strays = []
    for line in lines:
        folder = linked_folder(catalog, line)
        if folder is None or folder in rows:
            strays.append(line)
        else:
            rows[folder] = line
    return Table(rows, strays, has_header)


def linked_folder(catalog: Catalog, line: str) -> str | None:
    """None unless the line is the row of a skill. One that links to anything else is someone's own."""
    link = re.match(_LINK, line)
    if not link or not is_skill_file(link[1]):
        return None
    return folder_of(_normal(join(folder_of(catalog.file), unquote(link[1], errors="surrogateescape"))))
