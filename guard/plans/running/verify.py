"""`guard plan verify`: the same gates, for work that something else ran."""

import json
from functools import partial
from typing import Any

from guard.core.errors import UsageError, reason
from guard.core.files import read_limited
from guard.plans.model import Plan
from guard.plans.results import Result, RunReport, TaskData, failure, parse_reply, settle, unmet_dependency
from guard.plans.running.proof import missing_proof

_MAX_SIZE = 64 << 20


def read_replies(path: str) -> dict[str, Any]:
    try:
        if (data := read_limited(path, _MAX_SIZE)) is None:
            raise UsageError(f"{path} is larger than the limit of 64 MiB")
        replies = parse_reply(data)
    except OSError as error:
        raise UsageError(reason(error)) from None
    except json.JSONDecodeError as error:
        raise UsageError(f"{path}:{error.lineno}:{error.colno}: not valid JSON: {error.msg}") from None
    except UnicodeDecodeError as error:
        raise UsageError(f"{path} is not UTF-8, at byte {error.start:,}") from None
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path}: {error}") from None
    if not isinstance(replies, dict):
        raise UsageError(f"{path} must be a JSON object that maps task ids to replies")
    return replies


def verify(plan: Plan, root: str, replies: dict[str, Any]) -> RunReport:
    results: dict[int, Result] = {}

    def inspect(index: int, task: TaskData) -> str | None:
        unmet = unmet_dependency(results[need] for need in plan.graph.needs[index])
        return unmet or missing_proof(root, task["scratch"], plan)

    for index in plan.graph.order:
        task = plan.tasks[index].values
        if task["id"] in replies:
            results[index] = settle(task, replies[task["id"]], partial(inspect, index))
        else:
            results[index] = failure(task, "there is no result for it")
    report = RunReport(plan.options.get("reserveTokens", 0))
    for index in sorted(results):
        report.add(results[index])
    return report
