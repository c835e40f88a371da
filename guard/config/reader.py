"""Reading a config file, and refusing one that could be misread."""

import re
from collections.abc import Sequence

from guard.config.model import CLIENTS, Config, Level
from guard.config.patterns import ByPath, Patterns
from guard.config.policies import read_policy
from guard.config.values import Values
from guard.core import yamlfile
from guard.core.errors import ConfigError
from guard.core.nodes import BOOLEAN, LIST, NULL, Node
from guard.core.rule import ERROR, OFF, WARNING, KnownRules, advice_for_unknown
from guard.core.source import Source, UnreadableError
from guard.core.text import nearest, quoted

_KEYS = ("exclude", "rules", "scratch", "overrides", "plans", "skills", "ignore-comments")
_AGENTS = ("claude", "codex")
_TIERS = ("economy", "construction", "judgment")
_LEVELS = (ERROR, WARNING, OFF)


def read(data: bytes, name: str, known_rules: KnownRules) -> Config:
    try:
        return _Reader(Source.from_bytes(data), name, known_rules).config()
    except UnreadableError as error:
        raise ConfigError(name, error.line, error.column, error.message, error.hint) from None


class _Reader(Values):
    def __init__(self, source: Source, name: str, known_rules: KnownRules) -> None:
        super().__init__(source, name)
        self._known_rules = known_rules

    def config(self) -> Config:
        document = yamlfile.load(self.source)
        if document.slips:
            raise document.slips[0]
        top = self.section(document.root, _KEYS)
        scratch = self.section(top["scratch"], ("roots",))
        plans = self.section(top["plans"], ("include", "models"))
        skills = self.section(top["skills"], ("mirrors", "catalogs", "clients", "policies"))
        return Config(
            exclude=self.patterns(top["exclude"]),
            levels=ByPath(self._levels(top["rules"], None) + self._overrides(top["overrides"])),
            scratch_roots=[self._scratch_root(item) for item in self.items(scratch["roots"])],
            plan_files=self.patterns(plans["include"]),
            mirrors=[self._mirror(item) for item in self.items(skills["mirrors"])],
            ignore_comments=self._ignore_comments(top["ignore-comments"]),
            catalogs=self._catalogs(skills["catalogs"]),
            clients=[self.choice(item, "client", CLIENTS) for item in self.items(skills["clients"])],
            policies=ByPath(read_policy(self, item) for item in self.items(skills["policies"])),
            models=self._models(plans["models"]),
        )

    def _ignore_comments(self, node: Node) -> bool:
        if node.kind not in (BOOLEAN, NULL):
            self.refuse(node, f"`ignore-comments` is {node.describe()}", "Write `true` or `false`.")
        return node.value is not False

    def _scratch_root(self, node: Node) -> str:
        """One that is meant as something else would silently guard nothing."""
        root = self.path(node, "folder")
        if re.search(r"^[~!]|\[|, ", root):
            hint = "Give each folder of the repository as an entry of its own, without `~`, `!` or brackets."
            self.refuse(node, f"{quoted(root)} is not a folder's name", hint)
        return root

    def _catalogs(self, node: Node) -> Sequence[str]:
        if node.kind is NULL:
            return Config().catalogs
        return self.paths(node, "file")

    def _models(self, node: Node) -> dict[str, dict[str, str]]:
        models = {}
        for client, by_tier in self.section(node, _AGENTS).items():
            named = self.section(by_tier, _TIERS).items()
            models[client] = {tier: self._model(model) for tier, model in named if model.kind is not NULL}
        return models

    def _model(self, node: Node) -> str:
        name = self.text(node, "a model's name")
        if name.startswith("-") or not name.isprintable():  # it becomes an argument of the client
            self.refuse(node, f"{quoted(name)} is not a model's name", "Write it as the client's `--model` takes it.")
        return name

    def _mirror(self, node: Node) -> list[str]:
        if node.kind is not LIST or len(node.items) < 2:
            hint = "Write `mirrors: [[.claude/skills, .agents/skills]]`."
            self.refuse(node, "each set of mirrors is a list of two or more folders", hint)
        return self.paths(node, "folder")

    def _overrides(self, node: Node) -> list[Level]:
        levels = []
        for item in self.items(node):
            override = self.section(item, ("paths", "rules"))
            if override["paths"].kind is NULL:
                self.refuse(item, "this override has no `paths`", "Add them, or move its rules to the top level.")
            levels += self._levels(override["rules"], self.patterns(override["paths"]))
        return levels

    def _levels(self, node: Node, paths: Patterns | None) -> list[Level]:
        levels = []
        for rule_id, (key, value) in self.pairs(node).items():
            if value.text not in _LEVELS:
                self.refuse(value, f"the level of {quoted(rule_id)} is {value.describe()}", _level_hint(value.text))
            rules = self._known_rules()
            if rule_id not in rules:
                self.refuse(key, f"unknown rule {quoted(rule_id)}", advice_for_unknown(rule_id, rules))
            if rules[rule_id].mandatory and value.text != ERROR:
                self.refuse(key, f"`{rule_id}` cannot be lowered or turned off", "Remove it.")
            levels.append(Level(rule_id, value.text, paths))
        return levels


def _level_hint(typed: str) -> str:
    hint = f"The levels are {', '.join(_LEVELS)}."
    close = nearest(typed.lower(), _LEVELS)
    if close:
        return f"Did you mean `{close}`? {hint}"
    return hint
