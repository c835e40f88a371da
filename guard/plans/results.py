"""What became of each task, and what the run cost."""

import json
import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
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
MAX_DEPTH = 100
_TOO_DEEP = f"it is nested deeper than the limit of {MAX_DEPTH} levels"

TaskData = Mapping[str, Any]


@dataclass(frozen=True)
class Result:
    id: str
    status: str
    reason: str | None = None
    usage: int = 0
    basis: str | None = None  # None for a task that was never called
    result: Any = None
    usage_detail: dict[str, int] = field(default_factory=dict)
    breached: bool = False

    @property
    def is_accepted(self) -> bool:
        return self.status == ACCEPTED

    def unless(self, refusal: str | None) -> "Result":
        """Rejected, if there is a refusal. One that already falls short keeps its status, and gets both reasons."""
        if not refusal:
            return self
        if self.is_accepted:
            return replace(self, status=REJECTED, reason=refusal)
        return replace(self, reason="\n".join(filter(None, [self.reason, refusal])))

    def to_dict(self) -> dict[str, Any]:
        row = {
            "id": self.id,
            "status": self.status,
            "reason": self.reason,
            "usage": self.usage,
            "usageBasis": self.basis,
            "result": self.result,
        }
        if self.usage_detail:
            row["usageDetail"] = self.usage_detail
        return row


def summary_of(result: object) -> str | None:
    """What a worker or reviewer says that it did."""
    if isinstance(result, Mapping) and isinstance(result.get("summary"), str):
        return str(result["summary"])
    return None


def parse_reply(data: bytes, max_depth: int = MAX_DEPTH) -> Any:
    """Strict JSON, since what is read here is charged and then written into the ledger. Raises ValueError."""
    try:
        value = json.loads(data, parse_float=_finite, parse_constant=_finite, object_pairs_hook=_without_repeats)
    except RecursionError:
        raise ValueError(_TOO_DEEP) from None
    level = [value]
    for _ in range(max_depth + 1):
        level = [inner for each in level for inner in _items(each)]
    if level:
        raise ValueError(_TOO_DEEP)
    return value


def _items(value: object) -> Iterable[object]:
    if isinstance(value, dict):
        return value.values()
    if isinstance(value, list):
        return value
    return ()


def _finite(text: str) -> float:
    number = float(text)
    if not math.isfinite(number):
        raise ValueError(f"{quoted(text)} is not a finite number")
    return number


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {quoted(key)} is given twice")
    return found


def _count_in(mapping: object, key: str) -> int | None:
    if not isinstance(mapping, Mapping):
        return None
    value = mapping.get(key)
    if isinstance(value, int) and not isinstance(value, bool) and 0 <= value <= MAX_INTEGER:
        return value
    return None


def usage_parts(usage: object) -> dict[str, int]:
    """Those that are counts."""
    parts = {part: _count_in(usage, part) for part in _USAGE_PARTS}
    return {part: number for part, number in parts.items() if number is not None}


def unmet_dependency(results: Iterable[Result]) -> str | None:
    """Why a task that depends on these cannot count, if it cannot."""
    for result in results:
        if not result.is_accepted:
            return f"its dependency {result.id} was not accepted"
    return None


def failure(task_id: str, bound: int, reason: str, reply: object = None) -> Result:
    """Nobody knows all that such a call spent, so it is charged its bound, or what it reported if that is more."""
    reported = _count_in(reply, "totalTokens") or 0
    if reported > bound:
        return Result(task_id, FAILED, f"{_breach(reported, bound)}\n{reason}", reported, MEASURED, breached=True)
    return Result(task_id, FAILED, reason, bound, ESTIMATED)


def _breach(total: int, bound: int) -> str:
    return f"it used {total:,} tokens, above its bound of {bound:,}"


def measure(task_id: str, bound: int, reply: object, check_split: bool = False) -> Result:
    """A result by usage alone, which is accepted until a gate says otherwise."""
    total = _count_in(reply, "totalTokens")
    if total is None or not isinstance(reply, Mapping):
        reason = "the reply has no totalTokens that is an integer from 0, written without a decimal point"
        return failure(task_id, bound, reason)
    detail = usage_parts(reply.get("usage"))
    result = Result(task_id, ACCEPTED, None, total, MEASURED, reply.get("result"), detail)
    if total > bound:
        return replace(result, status=FAILED, reason=_breach(total, bound), breached=True)
    split = detail.get("input", 0) + detail.get("output", 0)
    if check_split and split > total:
        return failure(
            task_id, bound, f"the reply's input and output add up to {split:,}, above its total of {total:,}"
        )
    return result


def settle(task: TaskData, reply: object) -> Result:
    """Judges a reply by its own word."""
    result = measure(task["id"], task["upperBound"], reply)
    if not result.is_accepted:
        return result
    return result.unless(gate_failure(task, result.result))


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
        if result.basis == MEASURED:
            self.measured += result.usage
        if result.basis == ESTIMATED:
            self.estimated += result.usage
        if result.basis:
            self.calls += 1
        if result.breached:
            self.breached = True
        self.usage_detail.update(result.usage_detail)

    @property
    def spent(self) -> int:
        return self.measured + self.estimated

    @property
    def all_accepted(self) -> bool:
        return all(result.is_accepted for result in self.results)

    def totals(self) -> dict[str, Any]:
        totals: dict[str, Any] = {
            "accountedTokens": self.spent,
            "measuredTotalTokens": self.measured,
            "estimatedChargedTokens": self.estimated,
            "accountingComplete": not self.estimated,
            "calls": self.calls,
            "breached": self.breached,
            "reserveTokens": self.reserve_tokens,
            "limitType": LIMIT_TYPE,
        }
        if self.usage_detail:
            totals["usageDetail"] = dict(self.usage_detail)
        return totals

    def to_dict(self) -> dict[str, Any]:
        return self.totals() | {"results": [result.to_dict() for result in self.results]}
