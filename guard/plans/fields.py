"""The fields of a plan. The checks, the scheduler and the JSON Schema all read this one definition."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from guard.core.nodes import BOOLEAN, FLOAT, INTEGER, LIST, MAPPING, NULL, STRING, Node
from guard.core.rule import Rule
from guard.core.text import nearest
from guard.plans.rules import form

MAX_INTEGER = 2**53 - 1  # the largest that JavaScript counts exactly
TIERS = {
    "economy": "read-only inventory",
    "construction": "a bounded patch with clear acceptance",
    "judgment": "security, architecture and hard refactors",
}


class Mend(NamedTuple):
    hint: str
    certain: str | None = None  # what to write instead, where only one thing can have been meant
    keeps_quotes: bool = False  # for text that stays text, as a plan in JSON needs


class Type(NamedTuple):
    expected: str
    schema: dict[str, Any]
    accepts: Callable[[Node], bool]
    mend: Callable[[Node], Mend]
    item: "Type | None" = None


class Field(NamedTuple):
    type: Type
    about: str
    required: bool = False
    rule: Rule = form.SHAPE


def _write(text: str) -> Mend:
    return Mend(f"Write `{text}`.", text)


def _text(expected: str = "text", pattern: str | None = None, hint: str = "Put it in quotes.") -> Type:
    def fits(node: Node) -> bool:
        return not pattern or re.fullmatch(pattern, node.text) is not None

    def mend(node: Node) -> Mend:
        if node.kind is NULL and not pattern:
            return Mend("Give it a value, or remove it.")
        if node.kind is not NULL and node.bare and fits(node):
            return _write(f'"{node.text}"')
        return Mend(hint)

    schema = {"type": "string"}
    if pattern:
        schema["pattern"] = f"^{pattern}$"
    return Type(expected, schema, lambda node: node.kind is STRING and fits(node), mend)


def _integer(least: int) -> Type:
    def accepts(node: Node) -> bool:
        return node.kind is INTEGER and least <= node.value <= MAX_INTEGER

    def mend(node: Node) -> Mend:
        number = _number_meant(node)
        if number is not None and least <= number <= MAX_INTEGER:
            return _write(str(number))
        return Mend("Write plain digits, without a leading zero, separator or unit.")

    schema = {"type": "integer", "minimum": least, "maximum": MAX_INTEGER}
    return Type(f"an integer from {least} to 2^53 - 1", schema, accepts, mend)


def _number_meant(node: Node) -> int | None:
    if re.fullmatch(r"[1-9][0-9]{0,15}|[1-9][0-9]{0,2}(_[0-9]{3}){1,5}", node.text):
        return int(node.text)
    # `1.000` is a thousand to some people, so of the decimals only an exponent is certain.
    if node.kind is FLOAT and "e" in node.text.lower() and node.value.is_integer():
        return int(node.value)
    return None


def _mend_boolean(node: Node) -> Mend:
    word = node.text.lower()
    if word in ("true", "yes", "on"):
        return _write("true")
    if word in ("false", "no", "off"):
        return _write("false")
    return Mend("Write `true` or `false`, without quotes.")


def _mend_tier(node: Node) -> Mend:
    word = node.text.lower().replace("judgement", "judgment")
    if word in TIERS:
        return Mend(f"Write `{word}`.", word, keeps_quotes=True)
    close = nearest(word, TIERS, 0.75)
    if close:
        return Mend(f"Did you mean `{close}`?")
    tiers = "; ".join(f"`{tier}` for {use}" for tier, use in TIERS.items())
    return Mend(f"A tier names the kind of work, not a model: {tiers}.")


def _collection(kind: str, schema: dict[str, Any], hint: str, item: Type | None = None) -> Type:
    return Type(kind, schema, lambda node: node.kind is kind, lambda _: Mend(hint), item)


_TEXT = _text()
_TEXTS = _collection(LIST, {"type": "array", "items": _TEXT.schema}, "Write `[first, second]`.", _TEXT)
_OPTIONS = _collection(MAPPING, {"type": "object"}, "Indent `capTokens`, `maxCalls` and `maxConcurrency` below it.")
_TASKS = _collection(LIST, {"type": "array"}, "Start each task with `- id:` below `tasks:`.")
_COUNT = _integer(1)
_BOOLEAN = Type("`true` or `false`", {"type": "boolean"}, lambda node: node.kind is BOOLEAN, _mend_boolean)
_TIER = Type(
    "`economy`, `construction` or `judgment`",
    {"type": "string", "enum": list(TIERS)},
    lambda node: node.kind is STRING and node.text in TIERS,
    _mend_tier,
)
_ID = _text(
    "text of at most 64 lower-case letters, digits and hyphens",
    r"[a-z0-9][a-z0-9-]{0,63}",
    "Write an id such as `patch-login`.",
)
_SCRATCH = _text(
    "a path like `.frugal-fable/RUN/NAME.md`",
    r"\.frugal-fable/[a-z0-9-]+/[a-z0-9-]+\.(json|md|txt)",
    "Use lower-case letters, digits and hyphens for RUN and NAME, and end with .md, .json or .txt.",
)
_ABOUT_TIERS = "; ".join(f"{tier}: {use}" for tier, use in TIERS.items()) + "."

TASK = {
    "id": Field(_ID, "Unique in the plan.", required=True, rule=form.TASK_ID),
    "tier": Field(_TIER, _ABOUT_TIERS, required=True, rule=form.TIER),
    "upperBound": Field(
        _COUNT, "Tokens for the whole call, with nested calls and retries.", required=True, rule=form.NUMBER
    ),
    "scratch": Field(_SCRATCH, "The file that takes the task's evidence.", required=True, rule=form.SCRATCH_PATH),
    "highStakes": Field(_BOOLEAN, "Whether the work must pass a review.", required=True, rule=form.GATE),
    "requiresVerification": Field(
        _BOOLEAN, "Whether the work must be verified, best by `checks`.", required=True, rule=form.GATE
    ),
    "objective": Field(_TEXT, "What the worker is to achieve."),
    "owns": Field(_TEXTS, "The paths and patterns that the task may edit. `[]` means none."),
    "dependsOn": Field(_TEXTS, "The ids of tasks that must be accepted first."),
    "isolated": Field(_BOOLEAN, "Whether it runs in a worktree of its own, whose edits come back once it is accepted."),
    "synthesis": Field(_BOOLEAN, "For at most one task: it runs last and may spend the reserve."),
    "constraints": Field(_TEXTS, "What the worker must not change."),
    "checks": Field(
        _TEXTS, "Shell commands that `guard plan run` runs after the call. One that fails rejects the task."
    ),
    "stopWhen": Field(_TEXTS, "When the worker is to stop and report."),
}
OPTIONS = {
    "capTokens": Field(
        _COUNT, "No task is admitted if its bound could take the run past this.", required=True, rule=form.NUMBER
    ),
    "maxCalls": Field(_COUNT, "The most tasks that are launched.", required=True, rule=form.NUMBER),
    "maxConcurrency": Field(_COUNT, "The most tasks that run at once.", required=True, rule=form.NUMBER),
    "reserveTokens": Field(_integer(0), "Kept back for the synthesis. Below `capTokens`.", rule=form.NUMBER),
}
PLAN = {
    "name": Field(_TEXT, "The plan's name."),
    "objective": Field(_TEXT, "What the whole plan is to achieve."),
    "options": Field(_OPTIONS, "The budget."),
    "tasks": Field(_TASKS, "The tasks, in order.", required=True),
}
