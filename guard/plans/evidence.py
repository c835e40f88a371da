"""Judging what a worker reports. Only a real `true` passes a gate."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

_VERDICTS = {"support": "supporting", "refute": "refuting", "unknown": "unknown"}
_STATUS_BY_STANDINGS: dict[tuple[str, ...], str] = {
    ("supporting", "supporting"): "supported-pending-source-review",
    ("refuting", "refuting"): "refuted",
    ("refuting", "supporting"): "disputed",
}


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
    for key, is_needed in gates.items():
        if is_needed and result.get(key) is not True:
            return f"{key} is not true"
    return None


def evidence_gate(task: Mapping[str, Any], result: object) -> bool:
    return gate_failure(task, result) is None


def _text(vote: object, key: str) -> str:
    if isinstance(vote, Mapping) and isinstance(vote.get(key), str):
        return str(vote[key])
    return ""


def _standing(vote: object) -> str:
    verdict = _text(vote, "verdict")
    if verdict not in _VERDICTS:
        return "missing"
    if not _text(vote, "evidence").strip():
        return "unknown"
    return _VERDICTS[verdict]


def research_status(votes: object) -> str:
    """Two supporting votes are not proof: someone still has to read their sources."""
    if not isinstance(votes, list | tuple):
        return "unknown"
    standings = tuple(sorted(map(_standing, votes)))
    return _STATUS_BY_STANDINGS.get(standings, "unknown")


def tally_votes(votes: Sequence[object]) -> dict[str, int]:
    """A vote without a verdict is missing, and one without evidence is unknown. Two votes from one source are one."""
    standings = Counter(map(_standing, votes))
    sources = {_text(vote, "source").strip() for vote in votes} - {""}
    tally = {name: standings[name] for name in ("supporting", "refuting", "unknown", "missing")}
    tally["sources"] = len(sources)
    return tally
