"""What is offered at the `|` of a half-typed plan."""

import pytest

from guard.plans.fields import OPTIONS, PLAN, TASK, TIERS
from guard.serve.lsp.completion import suggestions

TWO = "tasks:\n  - id: fire\n  - id: 'glaze'\n"


def fields(table, *present):
    return [f"{name}: " for name in table if name not in present]


CASES = {
    "an empty file": ("|", fields(PLAN)),
    "the top, less what is there": (TWO + "|\nname: a", fields(PLAN, "tasks", "name")),
    "options": ("options:\n  maxCalls: 1\n  |", fields(OPTIONS, "maxCalls")),
    "a new task": (TWO + "  - |", fields(TASK)),
    "a task, less its own fields": ("tasks:\n- id: a\n  |\n  tier: x\n- owns: []", fields(TASK, "id", "tier")),
    "a bare list of tasks": ("# mine\n- id: a\n  |", fields(TASK, "id")),
    "below a line that is not YAML": ('tasks:\n  - objective: "a: [\n    |', fields(TASK, "objective")),
    "tiers": (TWO + "    tier: |", list(TIERS)),
    "tiers in braces": ("tasks: [{id: a, owns: [b], tier: |", list(TIERS)),
    "booleans": (TWO + "    isolated: |", ["true", "false"]),
    "ids in brackets": (TWO + "    dependsOn: [|", ["fire"]),
    "ids before any bracket": (TWO + "    dependsOn: |", ["[fire]"]),
    "ids as items, of later tasks too": (TWO + "    dependsOn:\n    - |\n  - id: cool", ["fire", "cool"]),
    "ids in braces": (TWO + "  - {id: cool, dependsOn: [fire, |]}", ["fire", "glaze"]),
    "after the bracket has closed": (TWO + "    dependsOn: [fire] |", []),
    "in prose": (TWO + "    objective: Set the tier: |", []),
    "in a block of text": (TWO + "    objective: >\n      tier: |", []),
    "in a comment": (TWO + "    # tier: |", []),
    "among owned paths": (TWO + "    owns:\n      - |", []),
}


@pytest.mark.parametrize(("plan", "offered"), CASES.values(), ids=CASES)
def test_suggestions(plan, offered):
    above = plan.partition("|")[0].split("\n")
    found = suggestions(plan.replace("|", "").split("\n"), len(above) - 1, above[-1])
    assert [each.text for each in found] == offered
