"""YAML as a tree with places, within guard's limits.

The tree is built here from libyaml's events because PyYAML's own composer recurses in C: deep nesting crashes the
process, and it expands aliases without bound.
"""

from typing import Any, NamedTuple

import yaml
from yaml import AliasEvent, DocumentStartEvent, MappingEndEvent, MappingStartEvent, ScalarEvent, SequenceEndEvent
from yaml import SequenceStartEvent as ListStartEvent

from guard.core.errors import GuardError
from guard.core.nodes import LIST, MAPPING, MAX_DEPTH, NULL, OTHER, STRING, Node
from guard.core.source import Source, UnreadableError
from guard.core.text import quoted
from guard.core.yaml_errors import LimitError, RepeatError, explain, too_deep
from guard.core.yaml_scalars import KINDS_BY_TAG, STANDARD_TAG, type_scalar

MAX_NODES = 1_000_000
_MAX_REPEATED = 64 << 20  # characters that aliases stand for

_UNUSUAL_TAGS = ("binary", "timestamp", "set", "omap", "pairs", "merge")


class Document(NamedTuple):
    root: Node
    # What parsers read differently: a repeated key, a tag beyond the standard ones, a second document.
    slips: list[UnreadableError]


def load(source: Source) -> Document:
    """The first document. Raises UnreadableError at the first place that is not YAML."""
    if not yaml.__with_libyaml__:
        raise GuardError("this PyYAML was built without libyaml, which guard needs; install it from a wheel")
    try:
        return _Builder(source).build()
    except yaml.MarkedYAMLError as error:
        raise explain(source, error) from None
    except yaml.reader.ReaderError as error:
        offset = len(source.text.encode()[: error.position].decode(errors="ignore"))
        message = f"YAML does not allow the control character {source.text[offset : offset + 1]!a}"
        raise UnreadableError(message, "Delete it.", *source.place(offset)) from None


class _Anchored(NamedTuple):
    node: Node
    size: int  # how many nodes it expands to
    height: int
    characters: int


class _Open:
    """A list or mapping whose end has not been read yet."""

    __slots__ = ("anchor", "children", "height", "node", "nodes_before", "repeated_before")

    def __init__(self, node: Node, anchor: str | None, nodes_before: int, repeated_before: int) -> None:
        self.node = node
        self.anchor = anchor
        self.nodes_before = nodes_before
        self.repeated_before = repeated_before
        self.children: list[Node] = []
        self.height = 1


class _Builder:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.anchors: dict[str, _Anchored] = {}
        self.slips: list[UnreadableError] = []
        self.stack = [_Open(Node(LIST, None), None, 0, 0)]  # at its bottom, the list of documents
        self.nodes = 0
        self.repeated = 0

    def build(self) -> Document:
        documents = self.stack[0].children
        event: Any
        for event in iter(yaml.CBaseLoader(self.source.text).get_event, None):
            kind = type(event)
            if kind is ScalarEvent:
                self._scalar(event)
            elif kind is MappingStartEvent:
                self._open(MAPPING, event)
            elif kind is ListStartEvent:
                self._open(LIST, event)
            elif kind is MappingEndEvent or kind is SequenceEndEvent:
                self._close(event)
            elif kind is AliasEvent:
                self._alias(event)
            elif kind is DocumentStartEvent and documents:
                self._second_document(event.start_mark.index)
                break
        if not documents:
            return Document(Node(NULL, None), self.slips)
        return Document(documents[0], self.slips)

    def _add(self, node: Node, new_nodes: int, height: int) -> None:
        self.nodes += new_nodes
        if self.nodes >= MAX_NODES:
            message = f"with its aliases expanded, the YAML reaches the limit of {MAX_NODES:,} nodes"
            raise LimitError(message, "Use fewer nested aliases.", *self.source.place(node.start))
        parent = self.stack[-1]
        parent.children.append(node)
        if height >= parent.height:
            parent.height = height + 1

    def _open(self, kind: str, event: Any) -> None:
        node = Node(kind, None, event.start_mark.index)
        self._check_depth(len(self.stack), node)
        if event.tag:
            self._check_tag(event.tag, node)
        self.stack.append(_Open(node, event.anchor, self.nodes, self.repeated))
        self.nodes += 1

    def _close(self, event: Any) -> None:
        done = self.stack.pop()
        node = done.node
        node.end = event.end_mark.index
        node.value = self._pairs(done.children) if node.kind is MAPPING else done.children
        if done.anchor:
            characters = node.end - node.start + self.repeated - done.repeated_before
            self.anchors[done.anchor] = _Anchored(node, self.nodes - done.nodes_before, done.height, characters)
        self._add(node, 0, done.height)

    def _second_document(self, start: int) -> None:
        message = "a second YAML document starts here, and would be ignored"
        hint = "Remove the `---`. Only one that stands alone on its line ends a frontmatter."
        self.slips.append(UnreadableError(message, hint, *self.source.place(start)))

    def _repeated(self, key: Node, first: Node) -> None:
        first_line, _ = self.source.place(first.start)
        message = f"the key {quoted(key.text)} is repeated, first on line {first_line}"
        self.slips.append(RepeatError(message, "Keep one of them, or merge the two.", *self.source.place(key.start)))

    def _check_depth(self, depth: int, node: Node) -> None:
        if depth > MAX_DEPTH:
            raise too_deep(*self.source.place(node.start))

    def _scalar(self, event: Any) -> None:
        text = event.value
        node = Node(STRING, text, event.start_mark.index, event.end_mark.index, text, not event.style)
        if event.tag:
            node.bare = False
            if event.tag not in ("!", STANDARD_TAG + "str"):
                type_scalar(node)
                self._check_tag(event.tag, node)
        elif node.bare:
            type_scalar(node)
        if event.anchor:
            self.anchors[event.anchor] = _Anchored(node, 1, 0, len(text))
        self._add(node, 1, 0)

    def _check_tag(self, tag: str, node: Node) -> None:
        name = tag.removeprefix(STANDARD_TAG)
        if name == tag or (name not in KINDS_BY_TAG and name not in _UNUSUAL_TAGS):
            message = f"{quoted(tag.replace(STANDARD_TAG, '!!'))} is read as a YAML tag"
            hint = "Put a value that starts with `!` in quotes, or remove the tag."
            self.slips.append(UnreadableError(message, hint, *self.source.place(node.start)))
        elif KINDS_BY_TAG.get(name) is not node.kind and node.is_scalar:
            node.kind = OTHER
            node.value = node.text
            node.yaml_11 = None

    def _alias(self, event: Any) -> None:
        start = event.start_mark.index
        if event.anchor not in self.anchors:
            message = f"the alias {quoted('*' + event.anchor)} has no finished anchor before it"
            raise UnreadableError(message, "Define it earlier, or quote the value.", *self.source.place(start))
        original, size, height, characters = self.anchors[event.anchor]
        node = Node(original.kind, original.value, start, event.end_mark.index, original.text)
        node.yaml_11 = original.yaml_11
        self._check_depth(len(self.stack) - 1 + height, node)
        self._add(node, size, height)
        self.repeated += characters
        if self.repeated > _MAX_REPEATED:
            message = "with its aliases expanded, the YAML is larger than the limit of 64 MiB"
            raise LimitError(message, "Use fewer aliases of long values.", *self.source.place(start))

    def _pairs(self, children: list[Node]) -> dict[str, tuple[Node, Node]]:
        pairs: dict[str, tuple[Node, Node]] = {}
        for key, value in zip(children[::2], children[1::2], strict=True):
            name = key.text if key.is_scalar else self.source.text[key.start : key.end]
            if name in pairs:
                self._repeated(key, pairs[name][0])
            pairs[name] = key, value
        if "<<" in pairs and pairs["<<"][0].bare:
            _, merged = pairs.pop("<<")
            return self._inherited(merged) | pairs
        return pairs

    def _inherited(self, merged: Node) -> dict[str, tuple[Node, Node]]:
        """What a merge key brings. Of several mappings, the first that has a key wins."""
        bases = merged.items if merged.kind is LIST else [merged]
        pairs: dict[str, tuple[Node, Node]] = {}
        for base in reversed(bases):
            if base.kind is not MAPPING:
                message = f"the merge key `<<` needs a mapping, not {base.describe()}"
                raise UnreadableError(message, "Write `<<: *anchor`.", *self.source.place(base.start))
            pairs.update(base.pairs)
        return pairs
