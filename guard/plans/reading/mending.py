"""The edits that `--fix` makes to a plan. Where the text could have been meant otherwise, it makes none."""

import re

from guard.core.edits import Edit
from guard.core.nodes import Node
from guard.core.source import Source
from guard.plans.fields import Mend

_CUT_BEFORE = re.compile(r"(?<=\d,)\d")  # in brackets, the comma of `1,000` starts another entry
_CUT_AFTER = re.compile(r"(?<=\d),\d|[ \t]+#\S")  # and in `404 #12 must go` the `#` starts a comment


def edits_for(source: Source, node: Node, mend: Mend) -> tuple[Edit, ...]:
    """A value with an anchor is left alone, since each alias of it would change too. So are an alias and a tag."""
    if mend.certain is None:
        return ()
    written = source.text[node.start : node.end]
    if written not in (node.text, f'"{node.text}"', f"'{node.text}'"):
        return ()
    if _CUT_BEFORE.match(source.text, node.start) or _CUT_AFTER.match(source.text, node.end):
        return ()
    new = mend.certain
    if mend.keeps_quotes:
        new = written.replace(node.text, new)
    line, column = source.place(node.start)
    return (Edit(line, column, written, new),)
