"""Telling a plan from other YAML by its content."""

import re

from guard.config.plan_files import TELLING_KEYS, narrowed
from guard.plans.model import Plan
from guard.plans.rules import form

_UNREAD = (form.INVALID_YAML, form.LIMIT, form.DUPLICATE_KEY)
_TELLING_KEY = rb'(?m)(?:^[ \t-]*|[{,] *)"?(%s)"?:' % "|".join(TELLING_KEYS).encode()
_TASKS_KEY = rb'(?m)^[^\w \n]*tasks"?:'
_FIRST_CONTENT = rb"(?m)^[^\w#\n-]*(\w|- )"


def has_a_task(plan: Plan, data: bytes | None) -> bool:
    for task in plan.tasks:
        if len(task.node.pairs.keys() & TELLING_KEYS) >= 2:
            return True
    is_partly_read = any(fault.rule in _UNREAD for fault in plan.faults)
    return is_partly_read and _looks_like_a_plan(narrowed(data))


def _looks_like_a_plan(text: bytes) -> bool:
    """For a file whose tasks may lie where the parser did not get to."""
    if len(set(re.findall(_TELLING_KEY, text))) < 2:
        return False
    if re.search(_TASKS_KEY, text):
        return True
    first = re.search(_FIRST_CONTENT, text)
    return first is not None and first[1] == b"- "
