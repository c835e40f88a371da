"""Judging what a worker reports. Only a real `true` passes a gate."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

_VERDICTS = {"support": "supporting", "refute": "refuting", "unknown": "unknown"}


def gate_failure(task: Mapping[str, Any], result: object) -> str | None:
    """Why the result does not pass the task's gates, if it does not."""
    if not isinstance(result, Mapping):
        return "the reply has no result"
    if result.get("path") is None or result["path"] != task.get("scratch"):
        return "the result's path is not the task's scratch file"
    if result.get("stoppedShort"):
        return "the worker stopped short"
    gates = {
        "evidencePresent": True,
        "verifyPassed": task.get("requiresVerification"),
        "reviewPassed": task.get("highStakes"),
    }
    return next((f"{key} is not true" for key, needed in gates.items() if needed and result.get(key) is not True), None)


def evidence_gate(task: Mapping[str, Any], result: object) -> bool:
    return gate_failure(task, result) is None


def _text(vote: object, key: str) -> str:
    value = vote.get(key) if isinstance(vote, Mapping) else None
    return value if isinstance(value, str) else ""


def _standing(vote: object) -> str:
    if _text(vote, "verdict") not in _VERDICTS:
        return "missing"
    return _VERDICTS[_text(vote, "verdict")] if _text(vote, "evidence").strip() else "unknown"


def research_status(votes: object) -> str:
    """Two supporting votes are not proof: someone still has to read their sources."""
    if not isinstance(votes, list | tuple):
        return "unknown"
    return {
        ("supporting", "supporting"): "supported-pending-source-review",
        ("refuting", "refuting"): "refuted",
        ("refuting", "supporting"): "disputed",
    }.get(tuple(sorted(map(_standing, votes))), "unknown")  # type: ignore[arg-type]


def tally_votes(votes: Sequence[object]) -> dict[str, int]:
    """A vote without a verdict is missing, and one without evidence is unknown. Two votes from one source are one."""
    standings = Counter(map(_standing, votes))
    sources = {_text(vote, "source").strip() for vote in votes} - {""}
    return {name: standings[name] for name in (*_VERDICTS.values(), "missing")} | {"sources": len(sources)}
