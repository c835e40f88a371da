"""What became of each task, and what the run cost."""

import json
import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from guard.core.text import quoted
from guard.plans.evidence import gate_failure
from guard.plans.fields import MAX_INTEGER

LIMIT_TYPE = "admission limit: it decides which tasks start, and only the adapter can hold a running call to its bound"
ACCEPTED = "accepted"
REJECTED = "rejected"
FAILED = "failed"
SKIPPED = "skipped"
MEASURED = "measured"
ESTIMATED = "estimated-reservation"
_USAGE_PARTS = ("input", "output", "cached", "reasoning")

TaskData = Mapping[str, Any]
Inspect = Callable[[TaskData], str | None]  # one more gate, which says why it refuses


@dataclass(frozen=True)
class Result:
    id: str
    status: str  # accepted, rejected, failed or skipped
    reason: str | None = None
    usage: int = 0
    basis: str | None = None  # None for a task that was never called
    result: Any = None
    usage_detail: dict[str, int] = field(default_factory=dict)
    breached: bool = False

    def to_dict(self) -> dict[str, Any]:
        row = {"id": self.id, "status": self.status, "reason": self.reason, "usage": self.usage}
        row |= {"usageBasis": self.basis, "result": self.result}
        return row | ({"usageDetail": self.usage_detail} if self.usage_detail else {})


def parse_reply(data: bytes) -> Any:
    """Strict JSON, since what is read here is charged and then written into the ledger."""

    def finite(text: str) -> float:
        if not math.isfinite(number := float(text)):
            raise ValueError(f"{quoted(text)} is not a finite number")
        return number

    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(found := dict(pairs)) < len(pairs):
            [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
            raise ValueError(f"the key {quoted(key)} is given twice")
        return found

    return json.loads(data, parse_float=finite, parse_constant=finite, object_pairs_hook=without_repeats)


def _is_count(value: object) -> bool:
    return isinstance(value, int) and not isinstance(value, bool) and 0 <= value <= MAX_INTEGER


def unmet_dependency(results: Iterable[Result]) -> str | None:
    """Why a task that depends on these cannot count, if it cannot."""
    return next((f"its dependency {each.id} was not accepted" for each in results if each.status != "accepted"), None)


def failure(task: TaskData, reason: str) -> Result:
    """Nobody knows what such a call spent, so it is charged its whole bound."""
    return Result(task["id"], "failed", reason, task["upperBound"], ESTIMATED)


def settle(task: TaskData, reply: object, inspect: Inspect | None = None) -> Result:
    if not isinstance(reply, Mapping) or not _is_count(total := reply.get("totalTokens")):
        return failure(task, "the reply has no totalTokens that is an integer from 0, written without a decimal point")
    assert isinstance(total, int)
    parts, result = reply.get("usage"), reply.get("result")
    detail = (
        {key: parts[key] for key in _USAGE_PARTS if _is_count(parts.get(key))} if isinstance(parts, Mapping) else {}
    )
    if total > task["upperBound"]:
        reason = f"it used {total:,} tokens, above its bound of {task['upperBound']:,}"
        return Result(task["id"], "failed", reason, total, MEASURED, result, detail, breached=True)
    refusal = gate_failure(task, result) or (inspect(task) if inspect else None)
    return Result(task["id"], "rejected" if refusal else "accepted", refusal, total, MEASURED, result, detail)


@dataclass
class RunReport:
    reserve_tokens: int = 0
    results: list[Result] = field(default_factory=list)
    measured: int = 0
    estimated: int = 0
    calls: int = 0
    breached: bool = False
    usage_detail: Counter[str] = field(default_factory=Counter)

    def add(self, result: Result) -> None:
        self.results.append(result)
        self.measured += result.usage if result.basis == MEASURED else 0
        self.estimated += result.usage if result.basis == ESTIMATED else 0
        self.calls += result.basis is not None
        self.breached |= result.breached
        self.usage_detail.update(result.usage_detail)

    @property
    def spent(self) -> int:
        return self.measured + self.estimated

    @property
    def all_accepted(self) -> bool:
        return all(result.status == "accepted" for result in self.results)

    def totals(self) -> dict[str, Any]:
        return {
            "accountedTokens": self.spent,
            "measuredTotalTokens": self.measured,
            "estimatedChargedTokens": self.estimated,
            "accountingComplete": not self.estimated,
            "calls": self.calls,
            "breached": self.breached,
            "reserveTokens": self.reserve_tokens,
            "limitType": LIMIT_TYPE,
            **({"usageDetail": dict(self.usage_detail)} if self.usage_detail else {}),
        }

    def to_dict(self) -> dict[str, Any]:
        return self.totals() | {"results": [result.to_dict() for result in self.results]}
