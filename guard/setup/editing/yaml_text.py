"""Adding to YAML or JSON text in the style of the place."""

import json
import re
import textwrap
from collections.abc import Sequence
from typing import Any

import yaml

from guard.core.nodes import LIST, MAPPING, Node
from guard.core.text import ended


class _Dumper(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        """Indents a list under its key, as most people do."""
        super().increase_indent(flow, False)

    def represent_list(self, data: Any) -> yaml.SequenceNode:
        is_words = all(isinstance(item, str) for item in data)
        return self.represent_sequence("tag:yaml.org,2002:seq", data, flow_style=is_words)


_Dumper.add_representer(list, _Dumper.represent_list)


def nested(keys: Sequence[str | int], value: Any) -> Any:
    for key in reversed(keys):
        value = {key: value}
    return value


def added(text: str, root: Node, keys: Sequence[str | int], value: Any) -> str:
    """`text` with `value` at `keys`. What is there already is an empty value, or a list to add to."""
    node = root
    parent = None
    key_node = None
    while keys and _has(node, keys[0]):
        parent = node
        if isinstance(keys[0], int):
            key_node = None
            node = node.items[keys[0]]
        else:
            key_node, node = node.pairs[keys[0]]
        keys = keys[1:]
    value = nested(keys, value)
    if parent and key_node and not node.value and not _is_flow(text, parent):
        return _fill_empty(text, key_node, node, value)
    if _is_flow(text, node):
        return _add_in_flow(text, node, value)
    if parent is None:
        return _insert_lines(text, _end_of_document(text), _block(value, _indent(text, node)))
    if node.kind not in (MAPPING, LIST):
        return text[: node.start] + json.dumps(value) + text[node.end :]
    return _insert_lines(text, _end_of_line(text, _last_word(text, node)), _block(value, _indent(text, node)))


def _has(node: Node, key: str | int) -> bool:
    return isinstance(key, int) or key in node.pairs


def _is_flow(text: str, node: Node) -> bool:
    return node.kind in (MAPPING, LIST) and text[node.start] in "[{"


def _children(node: Node) -> list[Node]:
    return node.items or [value for _, value in node.pairs.values()]


def _column(text: str, offset: int) -> int:
    return offset - text.rfind("\n", 0, offset) - 1


def _indent(text: str, node: Node) -> int:
    """The column of a block's keys or dashes. The block itself starts at its anchor, if it has one."""
    if node.items:
        dash = re.compile(r"(?m)^ *-(\s|$)").search(text, text.rfind("\n", 0, node.start) + 1)
        if dash:
            return dash[0].index("-")
    if node.pairs:
        return _column(text, max(key.start for key, _ in node.pairs.values()))
    return 0


def _last_word(text: str, node: Node) -> int:
    """Where a block's content ends. Its own end lies past any comments that belong to what follows."""
    while _children(node) and text[node.start] not in "[{*":
        node = max(_children(node), key=lambda child: child.start)
    return node.end


def _end_of_line(text: str, offset: int) -> int:
    end = text.find("\n", max(offset - 1, 0))
    if end < 0:
        return len(text)
    return end + 1


def _end_of_document(text: str) -> int:
    marker = re.search(r"(?m)^\.\.\.\s*\Z", text)
    if marker:
        return marker.start()
    return len(text)


def _block(value: Any, indent: int) -> str:
    return textwrap.indent(yaml.dump(value, Dumper=_Dumper, sort_keys=False, width=1000), " " * indent)


def _insert_lines(text: str, offset: int, lines: str) -> str:
    return ended(text[:offset]) + lines + text[offset:]


def _fill_empty(text: str, key: Node, empty: Node, value: Any) -> str:
    """Puts a block in place of nothing, `null`, `[]` or `{}`."""
    above = text[: empty.start].rstrip(" ")
    text = above + text[empty.end :]
    return _insert_lines(text, _end_of_line(text, len(above)), _block(value, _column(text, key.start) + 2))


def _add_in_flow(text: str, node: Node, value: Any) -> str:
    children = _children(node)
    if not children:
        return text[: node.start + 1] + json.dumps(value)[1:-1] + text[node.start + 1 :]
    end = max(child.end for child in children)
    starts = [key.start for key, _ in node.pairs.values()] or [item.start for item in node.items]
    last = max(starts)
    indent = text[last - _column(text, last) : last]
    if indent.strip():
        return f"{text[:end]}, {json.dumps(value)[1:-1]}{text[end:]}"
    lines = textwrap.dedent(json.dumps(value, indent=2)[2:-2])
    return f"{text[:end]},\n{textwrap.indent(lines, indent)}{text[end:]}"
