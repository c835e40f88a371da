"""From a tree of data to a plan."""

from guard.core.nodes import Node
from guard.plans.model import Plan


def plan_from_data(data: object) -> Plan:
    """A plan that comes as plain Python data, and so has no file and no places."""
    return Plan().build(Node.of(data))
