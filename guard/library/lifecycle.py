"""Deprecating, archiving and restoring: the smallest edit to `metadata.status`."""

import os
import re
from typing import Any

from guard.core.errors import RefusedError
from guard.core.files import write_atomically
from guard.core.nodes import MAPPING, NULL, Node
from guard.core.source import BOM
from guard.library.index.scan import read_skill
from guard.library.index.store import Row
from guard.library.library import Library
from guard.skills.find import SKILL_FILE
from guard.skills.reading.frontmatter import SkillFile

_RETIRED = ("deprecated", "archived")
_WAS = " # was: "  # keeps a status of the author's own, such as `beta`, for `restore`


def set_status(library: Library, name: str, status: str | None) -> list[Row]:
    """Changes every identical copy, so that mirrors stay equal. Returns the skills as they are indexed afterwards."""
    home, copies, edits = library.home, library.find(name), {}
    for row in copies:
        data = read_skill(home, row)
        if data is None or (edited := with_status(data, status)) is None:
            shown = os.path.join(home.shown(row.path), SKILL_FILE)
            raise RefusedError(f"{shown} cannot be edited safely; run `guard check`, or set `metadata.status` by hand")
        if edited != data:
            edits[row] = edited
    for row, edited in edits.items():
        write_atomically(os.path.realpath(os.path.join(home.absolute(row.path), SKILL_FILE)), edited)
    for row in edits:
        library.indexer.update_folders(row.source, [row.path[len(row.source) :].lstrip("/")])
    return library.indexer.read(lambda store: [new for row in copies if (new := store.row(row.path))])


def with_status(data: bytes, status: str | None) -> bytes | None:
    """None if the edit would change anything else, as it would through an alias."""
    file = SkillFile(data)
    if not file.root or file.unloadable:
        return None
    if (current := file.status) == "" and file.root.pairs["metadata"][1].pairs["status"][1].kind is not NULL:
        return None  # a list or a mapping of the author's own
    if current == status or (status is None and current not in _RETIRED):
        return data
    start, end, new = _splice(file, file.root, status)
    text = file.source.text
    edited = (BOM * file.source.has_bom + text[:start] + new + text[end:]).encode()
    after = SkillFile(edited)
    is_set = after.status == status if status else after.status not in _RETIRED
    return edited if is_set and not after.unloadable and repr(_rest(after)) == repr(_rest(file)) else None


def _rest(file: SkillFile) -> tuple[Any, ...]:
    fields = file.root.plain() if file.root else {}
    metadata = fields.pop("metadata", None) or {}
    return fields, {k: v for k, v in metadata.items() if k != "status"} if isinstance(metadata, dict) else [], file.body


def _splice(file: SkillFile, root: Node, status: str | None) -> tuple[int, int, str]:
    text = file.head.text
    newline = "\r\n" if text.endswith("\r\n") else "\n"

    def line_of(node: Node) -> tuple[int, int]:
        return text.rfind("\n", 0, node.start) + 1, text.index("\n", node.end - 1) + 1

    def indent(node: Node) -> str:
        return " " * (node.start - line_of(node)[0])

    if "metadata" not in root.pairs:
        if text[root.start] == "{":
            return root.start + 1, root.start + 1, f"metadata: {{status: {status}}}, "
        return len(text), len(text), f"{indent(root)}metadata:{newline}{indent(root)}  status: {status}{newline}"
    key, metadata = root.pairs["metadata"]
    is_flow = text[metadata.end - 1] == "}" and text[metadata.start] == "{"
    if "status" in metadata.pairs:
        inner, value = metadata.pairs["status"]
        old, rest = text[value.start : value.end], text[value.end : line_of(value)[1]].rstrip("\r\n")
        if status:
            note = _WAS + old if value.text and file.status not in _RETIRED else ""
            return value.start, value.end + len(rest), " " * (not old) + status + rest + note
        if _WAS in rest:
            kept, _, was = rest.rpartition(_WAS)
            return value.start, value.end + len(rest), was + kept
        if is_flow and (comma := re.compile(r"\s*, *").match(text, value.end)):
            return inner.start, comma.end(), ""
        if is_flow:
            return len(text[: inner.start].rstrip().removesuffix(",")), value.end, ""
        start, end = line_of(inner)[0], line_of(value)[1]
        is_alone = len(metadata.pairs) == 1 and text[line_of(key)[0] : start].strip() == "metadata:"
        return line_of(key)[0] if is_alone else start, end, ""
    if is_flow:
        return metadata.start + 1, metadata.start + 1, f"status: {status}" + ", " * bool(metadata.pairs)
    if metadata.kind is NULL and metadata.text:
        return metadata.start, metadata.end, f"{{status: {status}}}"
    below = line_of(key)[1]
    first = re.compile(r"(?m)^( +)[^\s#]").search(text, below) if metadata.kind is MAPPING else None
    return below, below, f"{first[1] if first else indent(key) + '  '}status: {status}{newline}"
