"""Reading a config file, and refusing one that could be misread."""

import re
from collections.abc import Sequence
from typing import NoReturn

from guard import yamlfile
from guard.config import Config, Patterns
from guard.errors import UsageError
from guard.findings import ERROR, OFF, WARNING
from guard.nodes import BOOLEAN, LIST, MAPPING, NULL, STRING, Node
from guard.source import Source, UnreadableError
from guard.text import nearest, quoted

_KEYS = ("exclude", "rules", "scratch", "overrides", "plans", "skills", "ignore-comments")
_LEVELS = (ERROR, WARNING, OFF)
_ABSENT = Node(NULL, None)


def read(data: bytes, name: str) -> Config:
    try:
        return _Reader(Source.from_bytes(data), name).config()
    except UnreadableError as error:
        raise UsageError(f"{name}:{error.line}:{error.column}: {error.message}. {error.hint}") from None


def translate(line: str) -> Patterns:
    """A gitignore line as a regular expression."""
    from pathspec import GitIgnoreSpec

    patterns = GitIgnoreSpec.from_lines([line]).patterns
    return [(str(each.regex.pattern), bool(each.include)) for each in patterns if each.regex]


class _Reader:
    def __init__(self, source: Source, name: str) -> None:
        self.source, self.name = source, name

    def config(self) -> Config:
        document = yamlfile.load(self.source)
        for key, _ in document.repeats:
            self._refuse(key, f"the key {quoted(key.text)} is repeated", "Merge the two.")
        for tag, node in document.foreign_tags:
            self._refuse(node, f"{quoted(tag)} is read as a YAML tag", "Put a pattern that starts with `!` in quotes.")
        if document.second_document is not None:
            place = self.source.place(document.second_document)
            raise UnreadableError("a second YAML document starts here", "Remove the `---`.", *place)
        top = self._section(document.root, _KEYS)
        levels = self._levels(None, top["rules"])
        for item in self._list(top["overrides"]):
            override = self._section(item, ("paths", "rules"))
            if override["paths"].kind is NULL:
                self._refuse(item, "this override has no `paths`", "Add them, or move its rules to the top level.")
            levels += self._levels(self._patterns(override["paths"]), override["rules"])
        comments = top["ignore-comments"]
        if comments.kind not in (BOOLEAN, NULL):
            self._refuse(comments, f"`ignore-comments` is {comments.describe()}", "Write `true` or `false`.")
        return Config(
            exclude=self._patterns(top["exclude"]),
            levels=levels,
            scratch_roots=self._folders(self._section(top["scratch"], ("roots",))["roots"]),
            plan_files=self._patterns(self._section(top["plans"], ("include",))["include"]),
            mirrors=list(map(self._mirror, self._list(self._section(top["skills"], ("mirrors",))["mirrors"]))),
            ignore_comments=comments.value is not False,
        )

    def _refuse(self, node: Node, message: str, hint: str) -> NoReturn:
        raise UnreadableError(message, hint, *self.source.place(node.start))

    def _pairs(self, node: Node) -> dict[str, tuple[Node, Node]]:
        if node.kind not in (MAPPING, NULL):
            hint = "Replace the no-break space with a plain one." if "\xa0" in node.text else "Write `key: value`."
            self._refuse(node, f"expected a mapping, not {node.describe()}", hint)
        return node.pairs

    def _section(self, node: Node, known: Sequence[str]) -> dict[str, Node]:
        for name, (key, _) in self._pairs(node).items():
            if name not in known:
                hint = f"Did you mean `{nearest(name, known, 0)}`? The keys here are {', '.join(known)}."
                self._refuse(key, f"unknown key {quoted(name)}", hint)
        return {name: node.get(name) or _ABSENT for name in known}

    def _list(self, node: Node) -> list[Node]:
        if node.kind not in (LIST, NULL):
            self._refuse(node, f"expected a list, not {node.describe()}", "Write `[first, second]`.")
        return node.items

    def _paths(self, node: Node) -> list[Node]:
        for item in self._list(node):
            if not item.text.strip() or (item.kind is not STRING and not item.bare) or item.kind is NULL:
                self._refuse(item, f"expected a path, not {item.describe()}", "Put it in quotes.")
        return node.items

    def _patterns(self, node: Node) -> Patterns:
        patterns: list[tuple[str, bool]] = []
        for item in self._paths(node):
            line = item.text.removeprefix(".") if item.text.startswith("./") else item.text
            if re.search(r"\\\w", line):
                self._refuse(item, f"{quoted(line)} has a backslash, which is an escape", "Separate folders with `/`.")
            try:
                patterns += translate(line)
            except Exception:  # pathspec lets errors of `re` through, beside its own
                self._refuse(item, f"{quoted(line)} is not a gitignore pattern", "See `git help gitignore`.")
        return patterns

    def _folders(self, node: Node) -> list[str]:
        folders = []
        for item in self._paths(node):
            segments = [segment for segment in item.text.strip().split("/") if segment not in ("", ".")]
            if not segments or ".." in segments or any(char in item.text for char in "*?\\\0"):
                hint = "Name a folder of the repository, with `/` and without patterns."
                self._refuse(item, f"{quoted(item.text)} is not a folder's name", hint)
            folders.append("/".join(segments))
        return folders

    def _mirror(self, node: Node) -> list[str]:
        if node.kind is not LIST or len(node.items) < 2:
            hint = "Write `mirrors: [[.claude/skills, .agents/skills]]`."
            self._refuse(node, "each set of mirrors is a list of two or more folders", hint)
        return self._folders(node)

    def _levels(self, paths: Patterns | None, node: Node) -> list[tuple[Patterns | None, str, str, str]]:
        levels = []
        for rule, (key, level) in self._pairs(node).items():
            if level.text not in _LEVELS:
                close = nearest(level.text.lower(), _LEVELS)
                hint = f"Did you mean `{close}`? " * bool(close) + f"The levels are {', '.join(_LEVELS)}."
                self._refuse(level, f"the level of {quoted(rule)} is {level.describe()}", hint)
            line, column = self.source.place(key.start)
            levels.append((paths, rule, level.text, f"{self.name}:{line}:{column}"))
        return levels
