"""What an adapter is told."""

from collections.abc import Callable, Mapping
from typing import Any

from guard.core.text import shorten
from guard.plans.model import Plan, Task
from guard.plans.results import Result, summary_of
from guard.plans.scheduler import awaited_by

_LONGEST_SUMMARY = 4000  # characters; the evidence has the rest

Request = dict[str, Any]


class Requests:
    def __init__(self, plan: Plan, models: Mapping[str, Mapping[str, str]], result_of: Callable[[int], Result]) -> None:
        self._plan = plan
        self._models = models
        self._result_of = result_of
        self._about = {key: _text(plan, key) for key in ("name", "objective")}
        self._owned = list(dict.fromkeys(entry.node.text for task in plan.tasks for entry in task.owns))

    def for_work(self, task: Task) -> Request:
        own = {entry.node.text for entry in task.owns}
        return {
            "role": "work",
            "task": task.node.plain(),
            "limits": {"maxTotalTokens": task.bound},
            "plan": self._about,
            "othersOwn": [entry for entry in self._owned if entry not in own],
            "dependencies": [self._dependency(index) for index in awaited_by(self._plan, task)],
            "models": self._models,
        }

    def for_review(self, task: Task, work: Result, patch: str | None) -> Request:
        return self.for_work(task) | {
            "role": "review",
            "limits": {"maxTotalTokens": task.bound - work.usage},
            "patch": patch,
            "summary": _summary(work),
        }

    def _dependency(self, index: int) -> dict[str, str | None]:
        result = self._result_of(index)
        scratch = self._plan.tasks[index].scratch
        return {"id": result.id, "status": result.status, "scratch": scratch, "summary": _summary(result)}


def _summary(result: Result) -> str | None:
    summary = summary_of(result.result)
    return summary and shorten(summary, _LONGEST_SUMMARY)


def _text(plan: Plan, key: str) -> str | None:
    node = plan.root.get(key)
    if not node:
        return None
    return node.text
