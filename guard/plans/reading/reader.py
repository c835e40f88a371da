"""From the bytes of a file to a plan."""

from guard.core import yamlfile
from guard.core.rule import Problem, Rule
from guard.core.source import Source, UnreadableError
from guard.core.yaml_errors import LimitError, RepeatError
from guard.plans.model import Plan
from guard.plans.ownership.layout import Layout
from guard.plans.reading.builder import Builder
from guard.plans.rules import form

_RULES_BY_ERROR: dict[type, Rule] = {LimitError: form.LIMIT, RepeatError: form.DUPLICATE_KEY}


def dangling_plan(path: str) -> Plan:
    plan = Plan(path=path)
    fault = Problem(form.INVALID_YAML, "this links to no file of the repository", "Replace it with the plan.")
    plan.faults.append(fault)
    return plan


def read_plan(path: str, data: bytes | None, layout: Layout | None = None) -> Plan:
    """`data` is None for a file past the size limit."""
    plan = Plan(path=path)
    try:
        if data is None:
            raise LimitError("the plan is larger than the limit of 16 MiB", "Split it into several plans.")
        plan.source = Source.from_bytes(data)
        document = yamlfile.load(plan.source)
    except UnreadableError as error:
        plan.faults.append(_problem(error))
        return plan
    plan.faults += map(_problem, document.slips)
    Builder(plan, layout).build(document.root)
    return plan


def _problem(error: UnreadableError) -> Problem:
    rule = _RULES_BY_ERROR.get(type(error), form.INVALID_YAML)
    return Problem(rule, error.message, error.hint, error.line, error.column)
