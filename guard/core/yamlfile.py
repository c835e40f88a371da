"""YAML as a tree with places, within guard's limits.

The tree is built here from libyaml's events because PyYAML's own composer recurses in C: deep nesting crashes the
process, and it expands aliases without bound.
"""

import re
from typing import Any, NamedTuple

import yaml
from yaml import AliasEvent, DocumentStartEvent, MappingEndEvent, MappingStartEvent, ScalarEvent, SequenceEndEvent
from yaml import SequenceStartEvent as ListStartEvent

from guard.core.nodes import BOOLEAN, DATE, FLOAT, INTEGER, LIST, MAPPING, MAX_DEPTH, NULL, OTHER, STRING, Node
from guard.core.source import Source, UnreadableError
from guard.core.text import quoted

MAX_NODES = 1_000_000

_TOO_DEEP = f"the YAML nests deeper than the limit of {MAX_DEPTH} levels", "Flatten it, or close its brackets."
_STANDARD = "tag:yaml.org,2002:"
_KINDS = {"str": STRING, "int": INTEGER, "float": FLOAT, "bool": BOOLEAN, "null": NULL, "map": MAPPING, "seq": LIST}
_UNUSUAL_TAGS = ("binary", "timestamp", "set", "omap", "pairs", "merge")
_WORDS: dict[str, tuple[str, Any]] = {
    **dict.fromkeys(("true", "True", "TRUE"), (BOOLEAN, True)),
    **dict.fromkeys(("false", "False", "FALSE"), (BOOLEAN, False)),
    **dict.fromkeys(("", "~", "null", "Null", "NULL"), (NULL, None)),
}
_YAML_11_BOOLEANS = frozenset(case(word) for word in ("yes", "no", "on", "off") for case in (str, str.title, str.upper))
_INTEGER = r"[-+]?[0-9]{1,400}|0o[0-7]{1,400}|0x[0-9a-fA-F]{1,400}"
_FLOAT = r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?|[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)"


class LimitError(UnreadableError):
    """The file is past one of guard's stated limits."""


class TabError(UnreadableError):
    """A line is indented with a tab."""


class RepeatError(UnreadableError):
    """A key is given twice."""


class Document(NamedTuple):
    root: Node
    # What parsers read differently: a repeated key, a tag beyond the standard ones, a second document.
    slips: list[UnreadableError]


def load(source: Source) -> Document:
    """The first document. Raises UnreadableError at the first place that is not YAML."""
    try:
        return _Builder(source).build()
    except yaml.MarkedYAMLError as error:
        raise _explain(source, error) from None
    except yaml.reader.ReaderError as error:
        offset = len(source.text.encode()[: error.position].decode(errors="ignore"))
        message = f"YAML does not allow the control character {source.text[offset : offset + 1]!a}"
        raise UnreadableError(message, "Delete it.", *source.place(offset)) from None


class _Open:
    """A list or mapping whose end has not been read yet."""

    __slots__ = ("anchor", "children", "height", "node", "nodes_before")

    def __init__(self, node: Node, anchor: str | None, nodes_before: int) -> None:
        self.node, self.anchor, self.nodes_before = node, anchor, nodes_before
        self.children: list[Node] = []
        self.height = 1


class _Builder:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.anchors: dict[str, tuple[Node, int, int]] = {}  # the node, how many it expands to, and its height
        self.slips: list[UnreadableError] = []

    def build(self) -> Document:
        top = _Open(Node(LIST, None), None, 0)
        stack = [top]
        nodes = 0
        event: Any
        for event in iter(yaml.CBaseLoader(self.source.text).get_event, None):
            kind, height = type(event), 0
            if kind is ScalarEvent:
                node = self._scalar(event)
                nodes += 1
                if event.anchor:
                    self.anchors[event.anchor] = node, 1, 0
            elif kind is MappingStartEvent or kind is ListStartEvent:
                node = Node(MAPPING if kind is MappingStartEvent else LIST, None, event.start_mark.index)
                self._check_depth(len(stack), node)
                if event.tag:
                    self._check_tag(event.tag, node)
                stack.append(top := _Open(node, event.anchor, nodes))
                nodes += 1
                continue
            elif kind is MappingEndEvent or kind is SequenceEndEvent:
                done = stack.pop()
                top, node, height = stack[-1], done.node, done.height
                node.end = event.end_mark.index
                node.value = self._pairs(done.children) if kind is MappingEndEvent else done.children
                if done.anchor:
                    self.anchors[done.anchor] = node, nodes - done.nodes_before, height
            elif kind is AliasEvent:
                node, size, height = self._alias(event)
                nodes += size
                self._check_depth(len(stack) - 1 + height, node)
            elif kind is DocumentStartEvent and top.children:
                self._second_document(event.start_mark.index)
                break
            else:
                continue
            if nodes >= MAX_NODES:
                message = f"with its aliases expanded, the YAML reaches the limit of {MAX_NODES:,} nodes"
                raise LimitError(message, "Use fewer nested aliases.", *self.source.place(node.start))
            if height >= top.height:
                top.height = height + 1
            top.children.append(node)
        if not top.children:
            return Document(Node(NULL, None), self.slips)
        return Document(top.children[0], self.slips)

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
            raise LimitError(*_TOO_DEEP, *self.source.place(node.start))

    def _scalar(self, event: Any) -> Node:
        text = event.value
        node = Node(STRING, text, event.start_mark.index, event.end_mark.index, text, not event.style)
        if event.tag:
            node.bare = False
            if event.tag not in ("!", _STANDARD + "str"):
                _type_scalar(node)
                self._check_tag(event.tag, node)
        elif node.bare:
            _type_scalar(node)
        return node

    def _check_tag(self, tag: str, node: Node) -> None:
        name = tag.removeprefix(_STANDARD)
        if name == tag or (name not in _KINDS and name not in _UNUSUAL_TAGS):
            message = f"{quoted(tag.replace(_STANDARD, '!!'))} is read as a YAML tag"
            hint = "Put a value that starts with `!` in quotes, or remove the tag."
            self.slips.append(UnreadableError(message, hint, *self.source.place(node.start)))
        elif _KINDS.get(name) is not node.kind and node.kind not in (MAPPING, LIST):
            node.kind, node.value, node.yaml_11 = OTHER, node.text, None

    def _alias(self, event: Any) -> tuple[Node, int, int]:
        start = event.start_mark.index
        if event.anchor not in self.anchors:
            message = f"the alias {quoted('*' + event.anchor)} has no finished anchor before it"
            raise UnreadableError(message, "Define it earlier, or quote the value.", *self.source.place(start))
        original, size, height = self.anchors[event.anchor]
        node = Node(original.kind, original.value, start, event.end_mark.index, original.text)
        node.yaml_11 = original.yaml_11
        return node, size, height

    def _pairs(self, children: list[Node]) -> dict[str, tuple[Node, Node]]:
        pairs: dict[str, tuple[Node, Node]] = {}
        for key, value in zip(children[::2], children[1::2], strict=True):
            name = self.source.text[key.start : key.end] if key.kind is MAPPING or key.kind is LIST else key.text
            if name in pairs:
                self._repeated(key, pairs[name][0])
            pairs[name] = key, value
        if "<<" in pairs and pairs["<<"][0].bare:
            _, merged = pairs.pop("<<")
            for base in merged.items if merged.kind is LIST else [merged]:
                if base.kind is not MAPPING:
                    message = f"the merge key `<<` needs a mapping, not {base.describe()}"
                    raise UnreadableError(message, "Write `<<: *anchor`.", *self.source.place(base.start))
                pairs = base.pairs | pairs
        return pairs


def _type_scalar(node: Node) -> None:
    text = node.text
    if text in _WORDS:
        node.kind, node.value = _WORDS[text]
    elif text in _YAML_11_BOOLEANS:
        node.yaml_11 = BOOLEAN
    elif text[0] in "0123456789+-.":
        _type_number(node)


def _type_number(node: Node) -> None:
    text = node.text
    if re.fullmatch(_INTEGER, text):
        node.kind, node.value = INTEGER, int(text, 0 if text[:2] in ("0o", "0x") else 10)
        if text[0] in "123456789":
            return
    elif re.fullmatch(_FLOAT, text):
        node.kind, node.value = FLOAT, float(text if text[-1] in "0123456789." else text.replace(".", ""))
    tag = yaml.resolver.Resolver().resolve(yaml.ScalarNode, text, (True, False))
    older = _KINDS.get(tag.removeprefix(_STANDARD), DATE)
    if older is not node.kind:
        node.yaml_11 = older
    elif older is INTEGER and re.fullmatch(r"[-+]?0+[1-7][0-7]+", text):
        node.yaml_11 = "an octal number"


def _explain(source: Source, error: yaml.MarkedYAMLError) -> UnreadableError:
    """The parser's complaint or, where the line shows one of the usual slips, that slip."""
    places = [source.place(mark.index) for mark in (error.problem_mark, error.context_mark) if mark]
    if "nesting" in str(error.problem):  # libyaml's own limit, which its look-ahead can reach before ours
        return LimitError(*_TOO_DEEP, *places[0])
    if "escape" in str(error.problem) or "hexdecimal" in str(error.problem):
        hint = "Double the backslash, or use single quotes."
        return UnreadableError("not valid YAML: in double quotes a backslash starts an escape", hint, *places[0])
    if conflict := re.search(r"(?m)^<{7}( |\r?$)", source.text):
        return UnreadableError("a merge conflict is unresolved", "Resolve it.", *source.place(conflict.start()))
    for number in (*(line for line, _ in places), places[0][0] - 1):
        line = source.line(number)
        if line.startswith("```"):
            return UnreadableError("not valid YAML: this is a Markdown code fence", "Delete the fences.", number)
        if re.match(r" *\t\s*\S", line):
            return TabError("this line is indented with a tab", "Indent with spaces.", number, line.index("\t") + 1)
        if slip := re.match(r"[ -]*(\xa0)|[ -]*[\w-]+(:\xa0|\uff1a|:[^\s/])", line):
            cause = "a no-break space" if "\xa0" in slip[0] else "a key that is not followed by `: `"
            hint = "Use plain spaces, and write `key: value`."
            return UnreadableError(f"not valid YAML: {cause}", hint, number, slip.start(slip.lastindex or 0) + 1)
    # An unclosed quote or bracket, or a line without a colon, is noticed far below where it stands.
    unclosed = error.context and re.search("quoted scalar|flow|simple key", error.context)
    message = "not valid YAML: " + " ".join(filter(None, (error.problem, error.context)))
    hint = "Check the indentation, quotes and brackets here. Put a value that holds `: ` in quotes."
    return UnreadableError(message, hint, *places[-1 if unclosed else 0])
