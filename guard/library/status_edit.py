"""The smallest edit that sets or clears `metadata.status`."""

import re
from typing import NamedTuple

from guard.core.nodes import MAPPING, NULL, Node
from guard.core.source import BOM
from guard.skills.reading.frontmatter import SkillFile

_RETIRED = ("deprecated", "archived")
_WAS = " # was: "  # keeps a status of the author's own, such as `beta`, for `restore`


class _Splice(NamedTuple):
    start: int
    end: int
    text: str


def with_status(data: bytes, status: str | None) -> bytes | None:
    """None if the edit would change anything else, as it would through an alias."""
    file = SkillFile(data)
    if not file.root or file.unloadable or _holds_a_structure(file):
        return None
    if _is_as_wanted(file, status):
        return data
    frontmatter = _Frontmatter(file, file.root)
    splice = frontmatter.setting(status) if status else frontmatter.clearing()
    text = file.source.text[: splice.start] + splice.text + file.source.text[splice.end :]
    if file.source.has_bom:
        text = BOM + text
    edited = text.encode()
    after = SkillFile(edited)
    if _is_as_wanted(after, status) and not after.unloadable and _all_else(after) == _all_else(file):
        return edited
    return None


def _holds_a_structure(file: SkillFile) -> bool:
    """Whether `status` is a list or a mapping of the author's own."""
    metadata = file.get("metadata")
    value = metadata and metadata.get("status")
    return bool(value and value.kind is not NULL and not file.status)


def _is_as_wanted(file: SkillFile, status: str | None) -> bool:
    if status:
        return file.status == status
    return file.status not in _RETIRED


def _all_else(file: SkillFile) -> str:
    """As text, since a NaN does not equal itself."""
    if not file.root:
        return ""
    fields = file.root.plain()
    metadata = fields.pop("metadata", None) or {}
    if isinstance(metadata, dict):
        metadata = {key: value for key, value in metadata.items() if key != "status"}
    return repr((fields, metadata, file.body))


class _Frontmatter:
    def __init__(self, file: SkillFile, root: Node) -> None:
        self._root = root
        self._text = file.head.text
        self._is_retired = file.status in _RETIRED
        self._newline = "\r\n" if self._text.endswith("\r\n") else "\n"

    def setting(self, status: str) -> _Splice:
        metadata = self._root.get("metadata")
        if not metadata:
            return self._adding_metadata(status)
        value = metadata.get("status")
        if not value:
            return self._adding_status(status)
        old = self._text[value.start : value.end]
        rest = self._rest_of_line(value)
        new = status + rest
        if not old:
            new = " " + new
        if value.text and not self._is_retired:
            new += _WAS + old
        return _Splice(value.start, value.end + len(rest), new)

    def _adding_metadata(self, status: str) -> _Splice:
        if self._text[self._root.start] == "{":
            return _inserting(self._root.start + 1, f"metadata: {{status: {status}}}, ")
        indent = self._indent(self._root)
        return _inserting(len(self._text), f"{indent}metadata:{self._newline}{indent}  status: {status}{self._newline}")

    def _adding_status(self, status: str) -> _Splice:
        key, metadata = self._root.pairs["metadata"]
        if self._is_in_braces(metadata):
            comma = ", " if metadata.pairs else ""
            return _inserting(metadata.start + 1, f"status: {status}{comma}")
        if metadata.kind is NULL and metadata.text:
            return _Splice(metadata.start, metadata.end, f"{{status: {status}}}")
        below = self._line_end(key)
        indent = self._indent(key) + "  "
        first = re.search(r"(?m)^( +)[^\s#]", self._text[below:])
        if first and metadata.kind is MAPPING:
            indent = first[1]
        return _inserting(below, f"{indent}status: {status}{self._newline}")

    def clearing(self) -> _Splice:
        metadata_key, metadata = self._root.pairs["metadata"]
        key, value = metadata.pairs["status"]
        rest = self._rest_of_line(value)
        if _WAS in rest:
            kept, _, was = rest.rpartition(_WAS)
            return _Splice(value.start, value.end + len(rest), was + kept)
        if self._is_in_braces(metadata):
            comma = re.match(r"\s*, *", self._text[value.end :])
            if comma:
                return _Splice(key.start, value.end + comma.end(), "")
            before = self._text[: key.start].rstrip().removesuffix(",")
            return _Splice(len(before), value.end, "")
        start = self._line_start(key)
        above = self._line_start(metadata_key)
        if len(metadata.pairs) == 1 and self._text[above:start].strip() == "metadata:":
            start = above
        return _Splice(start, self._line_end(value), "")

    def _is_in_braces(self, node: Node) -> bool:
        return self._text[node.start : node.end].startswith("{") and self._text[node.end - 1] == "}"

    def _line_start(self, node: Node) -> int:
        return self._text.rfind("\n", 0, node.start) + 1

    def _line_end(self, node: Node) -> int:
        return self._text.index("\n", node.end - 1) + 1

    def _rest_of_line(self, node: Node) -> str:
        return self._text[node.end : self._line_end(node)].rstrip("\r\n")

    def _indent(self, node: Node) -> str:
        return " " * (node.start - self._line_start(node))


def _inserting(at: int, text: str) -> _Splice:
    return _Splice(at, at, text)
