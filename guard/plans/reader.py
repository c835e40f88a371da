"""From the bytes of a file to a plan."""

from guard import yamlfile
from guard.findings import Problem
from guard.nodes import LIST, Node
from guard.plans.model import Plan
from guard.plans.patterns import Locate
from guard.source import Source, UnreadableError
from guard.text import quoted


def dangling_plan(path: str) -> Plan:
    plan = Plan(path=path)
    plan.faults["plan-yaml"].append(Problem("this links to no file of the repository", "Replace it with the plan."))
    return plan


def read_plan(path: str, data: bytes | None, locate: Locate | None = None) -> Plan:
    """`data` is None for a file past the size limit."""
    plan = Plan(path=path)
    try:
        if data is None:
            raise yamlfile.LimitError("the plan is larger than the limit of 16 MiB", "Split it into several plans.")
        plan.source = source = Source.from_bytes(data)
        document = yamlfile.load(source)
    except UnreadableError as error:
        rule = "plan-limit" if isinstance(error, yamlfile.LimitError) else "plan-yaml"
        plan.faults[rule].append(Problem(error.message, error.hint, error.line, error.column))
        return plan
    for key, first in document.repeats:
        plan.fault("plan-duplicate-key", key, f"{quoted(key.text)} is already given{plan.where(first)}", "Keep one.")
    for tag, node in document.foreign_tags:
        plan.fault("plan-yaml", node, f"{quoted(tag)} is not a standard YAML tag", "Remove it, or quote the value.")
    if (second := document.second_document) is not None:
        message = "a second YAML document starts here, and would be ignored"
        plan.fault("plan-yaml", Node(LIST, [], second), message, "Remove the `---`, or give it a file of its own.")
    return plan.build(document.root, locate)
