"""A skill's own text in Markdown, where it has to stay text."""

import re

from guard.core.text import one_line, printable

# Marks of Markdown and of GitHub's additions. The last two keep an address from turning into a link.
# Each choice starts with a plain character, so that `re` can skip to those.
_ACTIVE = r"\\|`|\*|\[|\]|\||~|\$|_(?<![^\W_]_)|_(?![^\W_])|:(?=//)|\.(?<=[wW]{3}\.)"
# Also those that reorder text. A fixed list, since what Python calls printable changes, and a catalog must not.
_CONTROLS = r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}


def text(value: str) -> str:
    """For the middle of a line, or a cell of a table."""
    line = re.sub(_CONTROLS, "\ufffd", one_line(value))
    escaped = re.sub(_ACTIVE, r"\\\g<0>", line)
    return re.sub(r"<|>|&(?=#?\w+;)", lambda mark: _ENTITIES[mark[0]], escaped)


def code(value: str) -> str:
    """A span whose fence is longer than any run of backticks inside it. Not for a table."""
    shown = printable(value)
    fence = "`" * (max(map(len, re.findall("`+", shown)), default=0) + 1)
    if "`" in shown or not shown:
        shown = f" {shown} "
    return fence + shown + fence
