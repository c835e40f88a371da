"""Reading the plans that a scope holds."""

import re
from collections.abc import Iterator

from guard.config.model import Config
from guard.config.plan_files import TELLING_KEYS, is_declared, may_be_plan, narrowed
from guard.plans import form
from guard.plans.find import MAX_SIZE, yaml_entries
from guard.plans.model import Plan
from guard.plans.reading.reader import dangling_plan, read_plan
from guard.repo.listing import LINK, Entry
from guard.repo.scope import Scope
from guard.repo.snapshots.snapshot import Snapshot

_UNREAD = (form.INVALID_YAML, form.LIMIT, form.DUPLICATE_KEY)


def _has_a_task(plan: Plan, data: bytes | None) -> bool:
    if any(sum(key in task.node.pairs for key in TELLING_KEYS) >= 2 for task in plan.tasks):
        return True
    if not any(fault.rule in _UNREAD for fault in plan.faults):
        return False
    # The tasks may lie where the parser did not get to, so go by the look of the text.
    text = narrowed(data)
    keys = re.findall(rb"(?m)(?:^[ \t-]*|[{,] *)\"?(%s)\"?:" % "|".join(TELLING_KEYS).encode(), text)
    first = re.search(rb"(?m)^[^\w#\n-]*(\w|- )", text)
    return len(set(keys)) >= 2 and bool(re.search(rb"(?m)^[^\w \n]*tasks\"?:", text) or (first and first[1] == b"- "))


def load(snapshot: Snapshot, path: str, data: bytes | None) -> Plan:
    def locate(owned: str) -> tuple[str | None, bool]:
        real = snapshot.resolve(owned)
        return real, bool(real and (entry := snapshot.get(real)) and entry.is_file)

    return read_plan(path, data, locate)


def find_plans(scope: Scope, config: Config, skip: frozenset[str] = frozenset()) -> Iterator[Plan]:
    """A link to a plan is that plan, which is reported once under its own path."""
    snapshot = scope.snapshot
    declared: set[str] = set()
    files: dict[str, Entry] = {}
    for entry in yaml_entries(scope):
        if config.hides(entry.path) or entry.path in skip:
            continue
        if not (file := snapshot.follow(entry)):
            if entry.mode == LINK and is_declared(entry.path, config):
                yield dangling_plan(entry.path)
        elif file.path not in skip:
            files[file.path] = file
            declared.update([file.path] if is_declared(entry.path, config) else [])
    for file, data in snapshot.read(files.values(), MAX_SIZE):
        if file.path in declared or may_be_plan(file.path, data, config):
            plan = load(snapshot, file.path, data)
            if file.path in declared or _has_a_task(plan, data):
                yield plan
