"""The rules as `guard explain` and the rule reference show them."""

import inspect
from collections.abc import Iterable, Iterator

from guard.core.rule import Rule


def explanation(rule: Rule) -> str:
    return inspect.cleandoc(rule.text)


def summary(rule: Rule) -> str:
    return rule.text.partition("\n")[0]


def level(rule: Rule) -> str:
    words = [rule.severity]
    if rule.fixable:
        words.append("fixable")
    if rule.strict_only:
        words.append("only with --strict")
    if rule.mandatory:
        words.append("cannot be lowered")
    return ", ".join(words)


def as_json(rule: Rule) -> dict[str, object]:
    return {
        "id": rule.id,
        "severity": rule.severity,
        "fixable": rule.fixable,
        "summary": summary(rule),
        "explanation": explanation(rule),
    }


def as_text(rule: Rule) -> list[str]:
    return [f"{rule.id} ({level(rule)})", "", *explanation(rule).split("\n")]


def as_table(rules: Iterable[Rule]) -> list[str]:
    return [f"{rule.id:27} {rule.severity:8} {summary(rule)}" for rule in rules]


def as_markdown(rules: Iterable[Rule]) -> Iterator[str]:
    yield "# Rules"
    yield ""
    yield "This page is the output of `guard explain --markdown`. `guard explain RULE` prints one rule."
    for rule in rules:
        yield from ("", f"## {rule.id}", "", f"*{level(rule)}*", "")
        yield from explanation(rule).split("\n")
