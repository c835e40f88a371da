"""The list of all rules."""

from typing import Any

from guard.config import Config
from guard.errors import UsageError
from guard.findings import ERROR
from guard.plans import rules as plan_rules
from guard.rule import Rule
from guard.scratch import rules as scratch_rules
from guard.skills import drift_rules, field_rules, place_rules
from guard.text import nearest, quoted

_LISTS = (field_rules.FILE_RULES, place_rules.RULES, drift_rules.RULES, scratch_rules.RULES, plan_rules.RULES)
RULES: dict[str, Rule[Any]] = {rule.id: rule for rules in _LISTS for rule in rules}


def lookup(rule_id: str, place: str = "") -> Rule[Any]:
    if rule_id not in RULES:
        advice = f"Did you mean `{nearest(rule_id, RULES, 0)}`? `guard explain` lists them."
        raise UsageError(f"{place}unknown rule {quoted(rule_id)}. {advice}")
    return RULES[rule_id]


def validate(config: Config) -> None:
    for _, rule_id, level, place in config.levels:
        if lookup(rule_id, f"{place}: ").mandatory and level != ERROR:
            raise UsageError(f"{place}: `{rule_id}` cannot be lowered or turned off")
