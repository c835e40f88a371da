"""What `guard plan run` asks of an adapter, read and checked."""

from collections.abc import Mapping
from typing import Any, NamedTuple, TypeVar

from guard.config.model import NAME as CONFIG_FILE
from guard.config.model import Config
from guard.core.errors import UsageError
from guard.core.rule import ERROR
from guard.core.text import quoted
from guard.plans.model import Task
from guard.plans.ownership.layout import Layout
from guard.plans.ownership.patterns import EntryError, Owned, covers, enters_git, read_entry
from guard.plans.reading.builder import plan_from_data
from guard.plans.reading.layout import SnapshotLayout
from guard.plans.results import parse_reply
from guard.repo.snapshots.disk import Folder

Value = TypeVar("Value")
Models = Mapping[str, Mapping[str, str]]  # by client, then by tier

_KINDS = {dict: "an object", list: "a list", str: "text", int: "an integer"}


class Dependency(NamedTuple):
    id: str
    status: str
    scratch: str
    summary: str


class Request:
    """Only `task` must be there. Paths are relative to `root`, the tree that the task works in."""

    def __init__(self, data: bytes, root: str) -> None:
        fields = _parse(data)
        layout = SnapshotLayout(Folder(root, ()))
        self.root = root
        self.task = _task(_field(fields, "task", {}), layout)
        self.is_review = _is_review(_field(fields, "role", "work"))
        self.max_tokens = _field(_field(fields, "limits", {}), "maxTotalTokens", self.task.bound)
        self.plan_objective = _field(_field(fields, "plan", {}), "objective", "")
        self.dependencies = list(map(_dependency, _items(fields, "dependencies", {})))
        self.others_own = _items(fields, "othersOwn", "")
        self.patch = _field(fields, "patch", "")
        self.claimed = _field(fields, "summary", "")  # by the worker whose work is reviewed
        self.models: Models | None = _models(fields)
        # What the task may edit, besides its evidence, is what it owns less what is off limits.
        self.owned = self._owned()
        self.off_limits = self._off_limits(layout)

    def _owned(self) -> list[Owned]:
        if self.is_review or self.task.is_read_only:
            return []
        return [entry.pattern for entry in self.task.owns] or [read_entry("**")]

    def _off_limits(self, layout: Layout) -> list[Owned]:
        entries = [CONFIG_FILE, *(dependency.scratch for dependency in self.dependencies if dependency.scratch)]
        if not self.task.owns:
            entries += self.others_own
        return [_pattern(entry, layout) for entry in entries]

    def may_delete(self, path: str) -> bool:
        """Nothing of git's or of scratch, although `**` covers both."""
        if enters_git(path) or Config().scratch_root(path):
            return False
        if any(covers(pattern, path) for pattern in self.off_limits):
            return False
        return any(covers(pattern, path) for pattern in self.owned)

    def texts(self, field: str) -> list[str]:
        """One of the task's lists, such as `checks`."""
        return [node.text for node in self.task.values.get(field, [])]


def _parse(data: bytes) -> dict[str, Any]:
    try:
        fields = parse_reply(data)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"the request on standard input is not JSON: {error}") from None
    if not isinstance(fields, dict) or "task" not in fields:
        raise UsageError('the request on standard input must be an object such as {"task": ..., "limits": ...}')
    return fields


def _field(fields: dict[str, Any], name: str, default: Value) -> Value:
    """A field that is absent or null has the default, and any other has its type."""
    value = fields.get(name)
    if value is None:
        return default
    return _like(default, value, quoted(name))


def _items(fields: dict[str, Any], name: str, example: Value) -> list[Value]:
    items: list[object] = _field(fields, name, [])
    return [_like(example, item, f"each entry of {quoted(name)}") for item in items]


def _like(example: Value, value: object, subject: str) -> Value:
    if not isinstance(value, type(example)):
        raise UsageError(f"in the request, {subject} must be {_KINDS[type(example)]}")
    return value


def _task(fields: dict[str, Any], layout: Layout) -> Task:
    plan = plan_from_data([fields], layout)
    for fault in plan.faults:
        if fault.rule.severity == ERROR:
            raise UsageError(f"in the request, {fault.message}")
    return plan.tasks[0]


def _is_review(role: str) -> bool:
    if role not in ("work", "review"):
        raise UsageError(f"in the request, `role` must be `work` or `review`, not {quoted(role)}")
    return role == "review"


def _dependency(fields: dict[str, Any]) -> Dependency:
    return Dependency(*(_field(fields, name, "") for name in Dependency._fields))


def _models(fields: dict[str, Any]) -> Models | None:
    if "models" not in fields:
        return None
    by_client: dict[str, Any] = _field(fields, "models", {})
    models = {}
    for client in by_client:
        by_tier: dict[str, Any] = _field(by_client, client, {})
        models[client] = {tier: _field(by_tier, tier, "") for tier in by_tier}
    return models


def _pattern(entry: str, layout: Layout) -> Owned:
    try:
        return read_entry(entry, layout)
    except EntryError as error:
        raise UsageError(f"in the request, the path {quoted(entry)} {error}") from None
