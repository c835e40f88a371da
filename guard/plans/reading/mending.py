"""The edits that `--fix` makes to a plan."""

from guard.core.edits import Edit
from guard.core.nodes import Node
from guard.core.source import Source


def edits_for(source: Source, node: Node, new: str) -> tuple[Edit, ...]:
    """An anchor stays in front of its value. An alias or a tag is left for a person to mend."""
    written = source.text[node.start : node.end]
    if written.startswith("&"):
        written = written.split(None, 1)[-1]
    if written not in (node.text, f'"{node.text}"', f"'{node.text}'"):
        return ()
    line, column = source.place(node.end - len(written))
    return (Edit(line, column, written, new),)
