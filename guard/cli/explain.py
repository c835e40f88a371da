"""`guard explain`."""

import click

from guard.cli import json_option
from guard.core.console import say, write_json
from guard.core.errors import UsageError
from guard.core.rule import advice_for_unknown
from guard.core.text import quoted
from guard.engine.guards import all_rules
from guard.report import explanations


def _complete(_context: click.Context, _parameter: click.Parameter, start: str) -> list[str]:
    return [rule_id for rule_id in all_rules() if rule_id.startswith(start)]


@click.command()
@click.argument("rule_id", metavar="[RULE]", required=False, shell_complete=_complete)
@json_option
@click.option("--markdown", is_flag=True, hidden=True, help="Print docs/rules.md.")
def explain(rule_id: str | None, as_json: bool, markdown: bool) -> None:
    """List the rules, or explain one."""
    rules = all_rules()
    if rule_id and rule_id not in rules:
        raise UsageError(f"unknown rule {quoted(rule_id)}. {advice_for_unknown(rule_id, rules)}")
    if rule_id and as_json:
        write_json(explanations.as_json(rules[rule_id]))
    elif rule_id:
        say(*explanations.as_text(rules[rule_id]))
    elif as_json:
        write_json([explanations.as_json(rule) for rule in rules.values()])
    elif markdown:
        say(*explanations.as_markdown(rules.values()))
    else:
        say(*explanations.as_table(rules.values()))
