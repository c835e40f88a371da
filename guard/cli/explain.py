"""`guard explain`."""

from typing import Any

import click

from guard.cli import json_option
from guard.console import say, write_json
from guard.rule import Rule
from guard.rules import RULES, lookup


def _complete(_context: click.Context, _parameter: click.Parameter, start: str) -> list[str]:
    return [rule_id for rule_id in RULES if rule_id.startswith(start)]


def _level(rule: Rule[Any]) -> str:
    traits = {"fixable": rule.fixable, "only with --strict": rule.strict_only, "cannot be lowered": rule.mandatory}
    return ", ".join([rule.severity, *(trait for trait, has in traits.items() if has)])


@click.command()
@click.argument("rule_id", metavar="[RULE]", required=False, shell_complete=_complete)
@json_option
@click.option("--markdown", is_flag=True, hidden=True, help="Print docs/rules.md.")
def explain(rule_id: str | None, as_json: bool, markdown: bool) -> None:
    """List the rules, or explain one."""
    rules = [lookup(rule_id)] if rule_id else list(RULES.values())
    if as_json:
        fields = ("id", "severity", "fixable", "summary", "explanation")
        listed = [{field: getattr(rule, field) for field in fields} for rule in rules]
        write_json(listed[0] if rule_id else listed)
    elif markdown:
        say(
            "# Rules",
            "",
            "This page is the output of `guard explain --markdown`. `guard explain RULE` prints one rule.",
        )
        for rule in rules:
            say("", f"## {rule.id}", "", f"*{_level(rule)}*", "", *rule.explanation.split("\n"))
    elif rule_id:
        say(f"{rule_id} ({_level(rules[0])})", "", *rules[0].explanation.split("\n"))
    else:
        say(*(f"{rule.id:27} {rule.severity:8} {rule.summary}" for rule in rules))
