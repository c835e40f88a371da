"""What guard saw of a task, beside the result that the scheduler needs; and both as a row of the ledger."""

import hashlib
import json
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from guard.core.text import quoted
from guard.plans.model import Task
from guard.plans.results import ACCEPTED, FAILED, REJECTED, SKIPPED, Result, usage_parts

OBSERVED = "observed"
CLAIMED = "claimed"
NONE = "none"
RUNNING = "running"  # the status of a task that has not ended, or the state of such a run
PENDING = "pending"
_STATUSES = (ACCEPTED, REJECTED, FAILED, SKIPPED, RUNNING, PENDING)

Row = dict[str, Any]
Value = TypeVar("Value")


@dataclass
class Record:
    """Paths start at the root."""

    edits: list[str] = field(default_factory=list)
    patch: str | None = None
    is_applied: bool = False  # whether the edits were made in the shared tree, or brought there
    outside_patch: str | None = None  # what changed in the shared tree, if an isolated task is blamed for that
    earlier_patches: list[str] = field(default_factory=list)  # of earlier attempts whose edits are still there
    strays: dict[str, str] = field(default_factory=dict)  # in the shared tree, each with what it was left holding
    head: str | None = None  # the user's last commit then
    log: str | None = None
    checks: str = NONE
    review: str = NONE
    review_result: Any = None
    definition: str | None = None  # digests, by which a later run knows what has changed
    evidence: str | None = None
    is_kept: bool = False  # from an earlier run, by --resume
    # Only for this run's advice on undoing: what its patch changed in the shared tree, and what others' may have too.
    undoable: list[str] = field(default_factory=list)
    blamed_on_others: set[str] = field(default_factory=set)

    def to_dict(self) -> Row:
        row: Row = {"edits": self.edits, "patch": self.patch, "proof": {"checks": self.checks, "review": self.review}}
        where_they_apply = {
            "applied": self.is_applied,
            "outsidePatch": self.outside_patch,
            "earlierPatches": self.earlier_patches,
            "strays": self.strays,
            "head": self.head,
            "log": self.log,
            "review": self.review_result,
            "definitionDigest": self.definition,
            "evidenceDigest": self.evidence,
            "kept": self.is_kept,
        }
        return row | {key: value for key, value in where_they_apply.items() if value}


class Entry(NamedTuple):
    result: Result
    record: Record

    def to_row(self) -> Row:
        return self.result.to_dict() | self.record.to_dict()

    @classmethod
    def from_row(cls, row: Row) -> "Entry":
        """A ledger of release 0.1.0 has nothing of the record. Raises ValueError for a damaged row."""
        result = Result(
            id=field_of(row, "id", ""),
            status=field_of(row, "status", ""),
            reason=field_of(row, "reason", "") or None,
            usage=field_of(row, "usage", 0),
            basis=field_of(row, "usageBasis", "") or None,
            result=row.get("result"),
            usage_detail=usage_parts(row.get("usageDetail")),
        )
        if result.status not in _STATUSES:
            raise ValueError(f"{quoted(result.status)} is no status of a task")
        proof: Row = field_of(row, "proof", {})
        record = Record(
            edits=_texts(row, "edits"),
            patch=field_of(row, "patch", "") or None,
            is_applied=field_of(row, "applied", False),
            outside_patch=field_of(row, "outsidePatch", "") or None,
            earlier_patches=_texts(row, "earlierPatches"),
            strays=field_of(row, "strays", {}),
            head=field_of(row, "head", "") or None,
            log=field_of(row, "log", "") or None,
            checks=field_of(proof, "checks", NONE),
            review=field_of(proof, "review", NONE),
            review_result=row.get("review"),
            definition=field_of(row, "definitionDigest", "") or None,
            evidence=field_of(row, "evidenceDigest", "") or None,
            is_kept=field_of(row, "kept", False),
        )
        return cls(result, record)


class Underway(NamedTuple):
    """What the row of a running task holds, so that a later run can salvage its work."""

    bound: int
    stem: str  # of the paths of its log and its patch
    first_tree: str
    is_isolated: bool

    def to_row(self, task_id: str, record: Record) -> Row:
        return {
            "id": task_id,
            "status": RUNNING,
            "reservedTokens": self.bound,
            "log": self.stem + ".log",
            "earlierPatches": record.earlier_patches,
            "isolated": self.is_isolated,
            "firstTree": self.first_tree,
        }

    @classmethod
    def from_row(cls, row: Row) -> "Underway":
        return cls(
            bound=field_of(row, "reservedTokens", 0),
            stem=field_of(row, "log", "").removesuffix(".log"),
            first_tree=field_of(row, "firstTree", ""),
            is_isolated=field_of(row, "isolated", False),
        )


def field_of(row: object, key: str, default: Value) -> Value:
    """The default if it is absent or null. Raises ValueError if it is of another type than that."""
    if not isinstance(row, dict):
        raise ValueError(f"where `{key}` belongs, there is no object")
    value = row.get(key)
    if value is None:
        return default
    if not isinstance(value, type(default)):
        raise ValueError(f"`{key}` is of the wrong type")
    return value


def _texts(row: Row, key: str) -> list[str]:
    items: list[object] = field_of(row, key, [])
    return [str(item) for item in items]


def definition_of(task: Task) -> str:
    """The same whatever the order of its keys, its comments and its place in the plan."""
    return hashlib.sha256(json.dumps(task.node.plain(), sort_keys=True).encode()).hexdigest()


def claim(task: Task, field: str, result: object, key: str) -> str:
    """The proof of a gate that guard has not tried itself."""
    if task.values[field] and isinstance(result, dict) and result.get(key) is True:
        return CLAIMED
    return NONE
