"""The fields of a plan. The checks, the scheduler and the JSON Schema all read this one definition."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from guard.core.nodes import BOOLEAN, FLOAT, INTEGER, LIST, MAPPING, NULL, STRING, Node
from guard.core.rule import Rule
from guard.core.text import nearest
from guard.plans import form

MAX_INTEGER = 2**53 - 1  # the largest that JavaScript counts exactly
TIERS = {
    "economy": "read-only inventory",
    "construction": "a bounded patch with clear acceptance",
    "judgment": "security, architecture and hard refactors",
}


class Mend(NamedTuple):
    hint: str
    certain: str | None = None  # what to write instead, where only one thing can have been meant


class Type(NamedTuple):
    expected: str
    schema: dict[str, Any]
    accepts: Callable[[Node], object]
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
    def fits(node: Node) -> object:
        return not pattern or re.fullmatch(pattern, node.text)

    def mend(node: Node) -> Mend:
        if node.kind is NULL and not pattern:
            return Mend("Give it a value, or remove it.")
        return _write(f'"{node.text}"') if node.bare and node.kind is not NULL and fits(node) else Mend(hint)

    schema = {"type": "string"} | ({"pattern": f"^{pattern}$"} if pattern else {})
    return Type(expected, schema, lambda node: node.kind is STRING and fits(node), mend)


def _integer(least: int) -> Type:
    def mend(node: Node) -> Mend:
        number = None
        if re.fullmatch(r"[1-9][0-9]{0,15}|[1-9][0-9]{0,2}(_[0-9]{3}){1,5}", node.text):
            number = int(node.text)
        # `1.000` is a thousand to some people, so of the decimals only an exponent is certain.
        elif node.kind is FLOAT and "e" in node.text.lower() and node.value.is_integer():
            number = int(node.value)
        if number is not None and least <= number <= MAX_INTEGER:
            return _write(str(number))
        return Mend("Write plain digits, without a leading zero, separator or unit.")

    schema = {"type": "integer", "minimum": least, "maximum": MAX_INTEGER}
    expected = f"an integer from {least} to 2^53 - 1"
    return Type(expected, schema, lambda node: node.kind is INTEGER and least <= node.value <= MAX_INTEGER, mend)


def _mend_boolean(node: Node) -> Mend:
    for word, spellings in (("true", ("true", "yes", "on")), ("false", ("false", "no", "off"))):
        if node.text.lower() in spellings:
            return _write(word)
    return Mend("Write `true` or `false`, without quotes.")


def _mend_tier(node: Node) -> Mend:
    word = node.text.lower().replace("judgement", "judgment")
    if word in TIERS:
        return _write(word)
    if close := nearest(word, TIERS, 0.75):
        return Mend(f"Did you mean `{close}`?")
    tiers = "; ".join(f"`{tier}` for {use}" for tier, use in TIERS.items())
    return Mend(f"A tier names the kind of work, not a model: {tiers}.")


def _list_of(item: Type) -> Type:
    schema = {"type": "array", "items": item.schema}
    return Type(LIST, schema, lambda node: node.kind is LIST, lambda _: Mend("Write `[first, second]`."), item)


def _section(kind: str, hint: str) -> Type:
    return Type(
        kind, {"type": "array" if kind is LIST else "object"}, lambda node: node.kind is kind, lambda _: Mend(hint)
    )


_TEXT = _text()
_TEXTS = _list_of(_TEXT)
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

TASK = {
    "id": Field(_ID, "Unique in the plan.", True, form.TASK_ID),
    "tier": Field(_TIER, "; ".join(f"{tier}: {use}" for tier, use in TIERS.items()) + ".", True, form.TIER),
    "upperBound": Field(_COUNT, "Tokens for the whole call, with nested calls and retries.", True, form.NUMBER),
    "scratch": Field(_SCRATCH, "The file that takes the task's evidence.", True, form.SCRATCH_PATH),
    "highStakes": Field(_BOOLEAN, "Whether the result needs `reviewPassed`.", True, form.GATE),
    "requiresVerification": Field(_BOOLEAN, "Whether the result needs `verifyPassed`.", True, form.GATE),
    "objective": Field(_TEXT, "What the worker is to achieve."),
    "owns": Field(_TEXTS, "The paths and patterns that the task may write."),
    "dependsOn": Field(_TEXTS, "The ids of tasks that must be accepted first."),
    "isolated": Field(_BOOLEAN, "Whether its adapter gives it a worktree of its own."),
    "synthesis": Field(_BOOLEAN, "For at most one task: it runs last and may spend the reserve."),
    "constraints": Field(_TEXTS, "What the worker must not change."),
    "checks": Field(_TEXTS, "Commands that verify the work. guard does not run them."),
    "stopWhen": Field(_TEXTS, "When the worker is to stop and report."),
}
OPTIONS = {
    "capTokens": Field(_COUNT, "No task is admitted if its bound could take the run past this.", True, form.NUMBER),
    "maxCalls": Field(_COUNT, "The most tasks that are launched.", True, form.NUMBER),
    "maxConcurrency": Field(_COUNT, "The most tasks that run at once.", True, form.NUMBER),
    "reserveTokens": Field(_integer(0), "Kept back for the synthesis. Below `capTokens`.", False, form.NUMBER),
}
PLAN = {
    "name": Field(_TEXT, "The plan's name."),
    "objective": Field(_TEXT, "What the whole plan is to achieve."),
    "options": Field(_section(MAPPING, "Indent `capTokens`, `maxCalls` and `maxConcurrency` below it."), "The budget."),
    "tasks": Field(_section(LIST, "Start each task with `- id:` below `tasks:`."), "The tasks, in order.", True),
}
