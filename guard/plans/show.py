"""A plan at a glance: its waves, who owns what, and the worst-case spend."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from guard.core.text import count
from guard.plans.model import Plan, Task


def waves(plan: Plan) -> list[list[Task]]:
    """Each task stands one wave after the last of its dependencies, and the synthesis after all."""
    depths = plan.graph.waves()
    grouped: dict[int, list[Task]] = defaultdict(list)
    for task in plan.tasks:
        if task.is_synthesis:
            depths[task.index] = len(plan.tasks)
        grouped[depths[task.index]].append(task)
    return [grouped[depth] for depth in sorted(grouped)]


def _owned(task: Task) -> list[str]:
    return [entry.node.text for entry in task.owns]


def _name(plan: Plan) -> str:
    name = plan.root.get("name")
    if name and name.text:
        return name.text
    return plan.path


def _worst_case(plan: Plan) -> int:
    return sum(task.bound for task in plan.tasks)


def _spend(plan: Plan) -> str:
    line = f"Worst case: {_worst_case(plan):,} tokens"
    if not plan.options:
        return line + "; the plan sets no cap"
    line += f" against an admission limit of {plan.options['capTokens']:,}"
    reserve = plan.options.get("reserveTokens")
    if reserve:
        line += f", of which {reserve:,} are kept for the synthesis"
    return line


def as_json(plan: Plan) -> dict[str, Any]:
    return {
        "version": 1,
        "name": _name(plan),
        "waves": [[task.id for task in wave] for wave in waves(plan)],
        "owns": {task.id: _owned(task) for task in plan.tasks if task.owns},
        "worstCaseTokens": _worst_case(plan),
        "capTokens": plan.options.get("capTokens"),
        "reserveTokens": plan.options.get("reserveTokens", 0),
    }


def as_text(plan: Plan) -> Iterator[str]:
    grouped = waves(plan)
    yield f"{_name(plan)}: {count(len(plan.tasks), 'task')} in {count(len(grouped), 'wave')}"
    width = max((len(task.id or "") for task in plan.tasks), default=0)
    for number, wave in enumerate(grouped, 1):
        yield f"Wave {number}"
        for task in wave:
            notes = [key for key in ("highStakes", "isolated", "synthesis") if task.values.get(key)]
            if task.owns:
                notes.append("owns " + ", ".join(_owned(task)))
            yield f"  {task.id:{width}}  {task.tier:12} {task.bound:>9,}  {'; '.join(notes)}".rstrip()
    yield _spend(plan)


def as_mermaid(plan: Plan) -> Iterator[str]:
    """Nodes are numbered, since an id such as `end` is a keyword there."""
    yield "flowchart LR"
    for number, wave in enumerate(waves(plan), 1):
        yield f'  subgraph wave{number}["Wave {number}"]'
        for task in wave:
            lines = [str(task.id), f"{task.tier}, {task.bound:,} tokens", *_owned(task)]
            label = "<br>".join(map(_escape, lines))
            yield f'    t{task.index}["{label}"]'
        yield "  end"
    for task in plan.tasks:
        for need in dict.fromkeys(plan.graph.needs[task.index]):
            yield f"  t{need} --> t{task.index}"
    yield f'  spend(["{_escape(_spend(plan))}"])'


def _escape(text: str) -> str:
    return re.sub(r"[^\w ,./-]|_", lambda char: f"#{ord(char[0])};", text)
