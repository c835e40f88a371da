"""Every rule about skills."""

from collections.abc import Iterable

from guard.core.rule import Problem
from guard.skills import form
from guard.skills.facts import Raised
from guard.skills.rules import codex, fields, keys, neighbours, place, scripts, strays, text
from guard.skills.rules.links import BROKEN_LINK, LINK_LEAVES
from guard.skills.rules.listing import LISTING_BUDGET
from guard.skills.rules.named_files import MISSING_FILE
from guard.skills.rules.policy import POLICY

RULES = (
    *form.RULES,
    *fields.RULES,
    *keys.RULES,
    *text.RULES,
    *place.RULES,
    *strays.RULES,
    *neighbours.RULES,
    LISTING_BUDGET,
    BROKEN_LINK,
    LINK_LEAVES,
    MISSING_FILE,
    *scripts.RULES,
    codex.CODEX_SETTINGS,
    POLICY,
)
_BY_ID = {rule.id: rule for rule in RULES}


def revived(raised: Iterable[Raised], path: str) -> list[Problem]:
    return [each.problem(_BY_ID[each.rule_id], path) for each in raised]
