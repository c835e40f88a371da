"""The kinds of value that a config is made of. Each is read strictly, and a slip is refused with its place."""

import re
from collections.abc import Sequence
from typing import NoReturn

from pathspec import GitIgnoreSpec

from guard.config.patterns import Pattern, Patterns
from guard.core.nodes import LIST, MAPPING, NULL, STRING, Node
from guard.core.source import Source, UnreadableError
from guard.core.text import nearest, quoted

_ABSENT = Node(NULL, None)


def translate(line: str) -> list[Pattern]:
    """A gitignore line as a regular expression."""
    patterns = GitIgnoreSpec.from_lines([line]).patterns
    return [Pattern(str(each.regex.pattern), bool(each.include), _plain_names(line)) for each in patterns if each.regex]


def _plain_names(line: str) -> list[str]:
    """Segments that surely stand for themselves. Those from a bracket or an escape on are not looked at."""
    names = []
    for segment in line.removeprefix("!").split("/"):
        if "[" in segment or "\\" in segment:
            break
        has_wildcard = "*" in segment or "?" in segment
        if segment and segment == segment.strip() and not has_wildcard:
            names.append(segment)
    return names


class Values:
    """Reads the nodes of one file. An absent key reads as an empty value."""

    def __init__(self, source: Source, name: str) -> None:
        self.source = source
        self.name = name

    def place(self, node: Node) -> str:
        line, column = self.source.place(node.start)
        return f"{self.name}:{line}:{column}"

    def refuse(self, node: Node, message: str, hint: str) -> NoReturn:
        raise UnreadableError(message, hint, *self.source.place(node.start))

    def pairs(self, node: Node) -> dict[str, tuple[Node, Node]]:
        if node.kind not in (MAPPING, NULL):
            hint = "Write `key: value`."
            if "\xa0" in node.text:
                hint = "Replace the no-break space with a plain one."
            self.refuse(node, f"expected a mapping, not {node.describe()}", hint)
        return node.pairs

    def section(self, node: Node, known: Sequence[str]) -> dict[str, Node]:
        """The value of each known key."""
        for name, (key, _) in self.pairs(node).items():
            if name not in known:
                hint = f"Did you mean `{nearest(name, known, 0)}`? The keys here are {', '.join(known)}."
                self.refuse(key, f"unknown key {quoted(name)}", hint)
        return {name: node.get(name) or _ABSENT for name in known}

    def items(self, node: Node) -> list[Node]:
        if node.kind not in (LIST, NULL):
            self.refuse(node, f"expected a list, not {node.describe()}", "Write `[first, second]`.")
        return node.items

    def text(self, node: Node, expected: str) -> str:
        """A bare value counts as it was typed, so that a folder may be named `2024`."""
        is_text = node.kind is STRING or (node.bare and node.kind is not NULL)
        if not is_text or not node.text.strip():
            self.refuse(node, f"expected {expected}, not {node.describe()}", "Put it in quotes.")
        return node.text

    def choice(self, node: Node, kind: str, known: Sequence[str]) -> str:
        name = self.text(node, f"a {kind}")
        if name not in known:
            hint = f"Did you mean `{nearest(name.lower(), known, 0)}`? The {kind}s are {', '.join(known)}."
            self.refuse(node, f"unknown {kind} {quoted(name)}", hint)
        return name

    def patterns(self, node: Node) -> Patterns:
        patterns: list[Pattern] = []
        for item in self.items(node):
            line = self.text(item, "a path")
            if line.startswith("./"):
                line = line.removeprefix(".")
            if re.search(r"\\\w", line):
                self.refuse(item, f"{quoted(line)} has a backslash, which is an escape", "Separate folders with `/`.")
            try:
                patterns += translate(line)
            except Exception:  # pathspec lets errors of `re` through, beside its own
                self.refuse(item, f"{quoted(line)} is not a gitignore pattern", "See `git help gitignore`.")
        return Patterns(patterns)

    def path(self, node: Node, kind: str) -> str:
        """One path of the repository. `kind` is "folder" or "file"."""
        text = self.text(node, "a path")
        segments = [segment for segment in text.strip().split("/") if segment not in ("", ".")]
        if not segments or ".." in segments or re.search(r"[*?\\\0]", text):
            hint = f"Name a {kind} of the repository, with `/` and without patterns."
            self.refuse(node, f"{quoted(text)} is not a {kind}'s name", hint)
        return "/".join(segments)

    def paths(self, node: Node, kind: str) -> list[str]:
        return [self.path(item, kind) for item in self.items(node)]
