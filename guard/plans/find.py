"""Which YAML files are plans."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from guard.config import Config, matches
from guard.repo.listing import LINK, Entry
from guard.repo.scope import Scope
from guard.repo.snapshot import Snapshot

if TYPE_CHECKING:
    from guard.plans.model import Plan

MAX_SIZE = 16 << 20
_YAML = (".yaml", ".yml")
_NAMES = tuple(stem + suffix for stem in (".plan", "/delegation-plan") for suffix in _YAML)
_TELLING_KEYS = ("upperBound", "highStakes", "requiresVerification")


def is_declared(path: str, config: Config) -> bool:
    return f"/{path}".lower().endswith(_NAMES) or matches(config.plan_files, path)


def may_be_plan(path: str, data: bytes | None, config: Config) -> bool:
    """Without parsing, which would make every commit of a YAML file slower."""
    if is_declared(path, config):
        return True
    return path.lower().endswith(_YAML) and sum(key.encode() in _narrow(data) for key in _TELLING_KEYS) >= 2


def _narrow(data: bytes | None) -> bytes:
    """So that a plan saved as UTF-16 is refused and not overlooked."""
    return (data or b"").replace(b"\0", b"")


def _has_a_task(plan: "Plan", data: bytes | None) -> bool:
    if any(sum(key in task.node.pairs for key in _TELLING_KEYS) >= 2 for task in plan.tasks):
        return True
    if not any(plan.faults[rule] for rule in ("plan-yaml", "plan-limit", "plan-duplicate-key")):
        return False
    # The tasks may lie where the parser did not get to, so go by the look of the text.
    text = _narrow(data)
    keys = re.findall(rb"(?m)(?:^[ \t-]*|[{,] *)\"?(%s)\"?:" % "|".join(_TELLING_KEYS).encode(), text)
    first = re.search(rb"(?m)^[^\w#\n-]*(\w|- )", text)
    return len(set(keys)) >= 2 and bool(re.search(rb"(?m)^[^\w \n]*tasks\"?:", text) or (first and first[1] == b"- "))


def load(snapshot: Snapshot, path: str, data: bytes | None) -> "Plan":
    from guard.plans.reader import read_plan

    def locate(owned: str) -> tuple[str | None, bool]:
        real = snapshot.resolve(owned)
        return real, bool(real and (entry := snapshot.get(real)) and entry.is_file)

    return read_plan(path, data, locate)


def find_plans(scope: Scope, config: Config, skip: frozenset[str] = frozenset()) -> Iterator["Plan"]:
    """A link to a plan is that plan, which is reported once under its own path."""
    snapshot = scope.snapshot
    links = [link for link in snapshot.links if link.path.lower().endswith(_YAML)] if scope.changes else []
    declared: set[str] = set()
    files: dict[str, Entry] = {}
    for entry in {*scope.ending(*_YAML), *filter(scope.touches_target, links)}:
        if config.hides(entry.path) or entry.path in skip:
            continue
        if not (file := snapshot.follow(entry)):
            if entry.mode == LINK and is_declared(entry.path, config):
                from guard.plans.reader import dangling_plan

                yield dangling_plan(entry.path)
        elif file.path not in skip:
            files[file.path] = file
            declared.update([file.path] if is_declared(entry.path, config) else [])
    for file, data in snapshot.read(files.values(), MAX_SIZE):
        if file.path in declared or may_be_plan(file.path, data, config):
            plan = load(snapshot, file.path, data)
            if file.path in declared or _has_a_task(plan, data):
                yield plan
