"""The edits that `--fix` makes to a plan. Where the text could have been meant otherwise, it makes none."""

import re
from functools import cached_property

from guard.core.edits import Edit
from guard.core.nodes import Node
from guard.core.source import Source
from guard.plans.fields import Mend

_CUT_BEFORE = re.compile(r"(?<=\d,)\d")  # in brackets, the comma of `1,000` starts another entry
_CUT_AFTER = re.compile(r"(?<=\d),\d|[ \t]+#\S")  # and in `404 #12 must go` the `#` starts a comment


class Mender:
    def __init__(self, source: Source) -> None:
        self._source = source

    def edits(self, node: Node, mend: Mend) -> tuple[Edit, ...]:
        """An alias or a tag is left for a person to mend."""
        if mend.certain is None:
            return ()
        written = self._written(node)
        if written not in (node.text, f'"{node.text}"', f"'{node.text}'"):
            return ()
        start = node.end - len(written)
        if _CUT_BEFORE.match(self._source.text, start) or _CUT_AFTER.match(self._source.text, node.end):
            return ()
        new = mend.certain
        if mend.keeps_quotes:
            new = written.replace(node.text, new)
        line, column = self._source.place(start)
        return (Edit(line, column, written, new),)

    def _written(self, node: Node) -> str:
        """Without an anchor that nothing uses. With one in use, an edit would change each of its aliases too."""
        written = self._source.text[node.start : node.end]
        anchor = re.match(r"&([\w-]+)\s+", written)
        if anchor and anchor[1] not in self._aliases:
            return written[anchor.end() :]
        return written

    @cached_property
    def _aliases(self) -> set[str]:
        return set(re.findall(r"\*([\w-]+)", self._source.text))
