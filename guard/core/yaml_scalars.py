"""The type of a YAML scalar without quotes, by YAML 1.2, and what YAML 1.1 makes of it where that differs."""

import re
from typing import Any

import yaml

from guard.core.nodes import BOOLEAN, DATE, FLOAT, INTEGER, LIST, MAPPING, NULL, STRING, Node

STANDARD_TAG = "tag:yaml.org,2002:"
KINDS_BY_TAG = {
    "str": STRING,
    "int": INTEGER,
    "float": FLOAT,
    "bool": BOOLEAN,
    "null": NULL,
    "map": MAPPING,
    "seq": LIST,
}

_WORDS: dict[str, tuple[str, Any]] = {
    **dict.fromkeys(("true", "True", "TRUE"), (BOOLEAN, True)),
    **dict.fromkeys(("false", "False", "FALSE"), (BOOLEAN, False)),
    **dict.fromkeys(("", "~", "null", "Null", "NULL"), (NULL, None)),
}
_YAML_11_BOOLEANS = frozenset(("yes", "Yes", "YES", "no", "No", "NO", "on", "On", "ON", "off", "Off", "OFF"))
_DECIMAL = r"[-+]?[0-9]{1,400}"
_PREFIXED = r"0o[0-7]{1,400}|0x[0-9a-fA-F]{1,400}"
_FLOAT = r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?"
_NOT_FINITE = r"[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)"


def type_scalar(node: Node) -> None:
    """Gives a node that was taken for text its real kind and value."""
    text = node.text
    if text in _WORDS:
        node.kind, node.value = _WORDS[text]
    elif text in _YAML_11_BOOLEANS:
        node.yaml_11 = BOOLEAN
    elif text[0] in "0123456789+-.":
        node.kind, node.value = _number(text)
        node.yaml_11 = _older_reading(node)


def _number(text: str) -> tuple[str, Any]:
    if re.fullmatch(_DECIMAL, text):
        return INTEGER, int(text)
    if re.fullmatch(_PREFIXED, text):
        return INTEGER, int(text, 0)
    if re.fullmatch(_FLOAT, text):
        return FLOAT, float(text)
    if re.fullmatch(_NOT_FINITE, text):
        return FLOAT, float(text.replace(".", ""))
    return STRING, text


def _older_reading(node: Node) -> str | None:
    if node.kind is INTEGER and node.text[0] in "123456789":
        return None
    tag = yaml.resolver.Resolver().resolve(yaml.ScalarNode, node.text, (True, False))
    older = KINDS_BY_TAG.get(tag.removeprefix(STANDARD_TAG), DATE)
    if older is not node.kind:
        return older
    if older is INTEGER and re.fullmatch(r"[-+]?0+[1-7][0-7]+", node.text):
        return "an octal number"
    return None
