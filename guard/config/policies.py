"""Reading one entry of `skills.policies`."""

from guard.config.model import Policy
from guard.config.values import Values
from guard.core.nodes import INTEGER, NULL, Node

_RULES = ("schema", "files", "headings", "max-lines", "tools")


def read_policy(values: Values, node: Node) -> Policy:
    """A key that is there with no value is refused, since it would silently ask for nothing."""
    keys = values.section(node, ("paths", *_RULES))
    for name, (key, value) in node.pairs.items():
        if value.kind is NULL:
            values.refuse(key, f"`{name}` has no value", "Give it one, or remove it.")
    if node.pairs.keys().isdisjoint(_RULES):
        values.refuse(node, "this policy asks for nothing", f"Give it any of {', '.join(_RULES)}.")
    policy = Policy(
        paths=None,
        schema=None,
        files=values.paths(keys["files"], "file"),
        headings=_texts(values, keys["headings"], "a heading"),
        max_lines=None,
        tools=None,
        place=values.place(node.get("schema") or node),
    )
    if "paths" in node.pairs:
        policy = policy._replace(paths=values.patterns(keys["paths"]))
    if "schema" in node.pairs:
        policy = policy._replace(schema=values.path(keys["schema"], "file"))
    if "max-lines" in node.pairs:
        policy = policy._replace(max_lines=_count(values, keys["max-lines"]))
    if "tools" in node.pairs:
        policy = policy._replace(tools=_texts(values, keys["tools"], "a tool"))
    return policy


def _texts(values: Values, node: Node, expected: str) -> list[str]:
    return [values.text(item, expected).strip() for item in values.items(node)]


def _count(values: Values, node: Node) -> int:
    if node.kind is not INTEGER or node.yaml_11 or node.value < 1:
        values.refuse(node, f"`max-lines` is {node.describe()}", "Write an integer from 1, in plain digits.")
    return int(node.value)
