"""Reading the plans that a scope holds."""

import re
from collections.abc import Iterator

from guard.config.model import Config
from guard.config.plan_files import TELLING_KEYS, is_declared, may_be_plan, narrowed
from guard.plans.find import MAX_SIZE, yaml_entries
from guard.plans.model import Plan
from guard.plans.reading.reader import dangling_plan, read_plan
from guard.plans.rules import form
from guard.repo.listing import LINK, Entry
from guard.repo.scope import Scope
from guard.repo.snapshots.snapshot import Snapshot

_UNREAD = (form.INVALID_YAML, form.LIMIT, form.DUPLICATE_KEY)
_TELLING_KEY = rb'(?m)(?:^[ \t-]*|[{,] *)"?(%s)"?:' % "|".join(TELLING_KEYS).encode()
_TASKS_KEY = rb'(?m)^[^\w \n]*tasks"?:'
_FIRST_CONTENT = rb"(?m)^[^\w#\n-]*(\w|- )"


def _has_a_task(plan: Plan, data: bytes | None) -> bool:
    for task in plan.tasks:
        if len(task.node.pairs.keys() & TELLING_KEYS) >= 2:
            return True
    is_partly_read = any(fault.rule in _UNREAD for fault in plan.faults)
    return is_partly_read and _looks_like_a_plan(narrowed(data))


def _looks_like_a_plan(text: bytes) -> bool:
    """For a file whose tasks may lie where the parser did not get to."""
    if len(set(re.findall(_TELLING_KEY, text))) < 2:
        return False
    if re.search(_TASKS_KEY, text):
        return True
    first = re.search(_FIRST_CONTENT, text)
    return first is not None and first[1] == b"- "


def load(snapshot: Snapshot, path: str, data: bytes | None) -> Plan:
    def locate(owned: str) -> tuple[str | None, bool]:
        real = snapshot.resolve(owned)
        entry = snapshot.get(real or "")
        return real, entry is not None and entry.is_file

    return read_plan(path, data, locate)


def find_plans(scope: Scope, config: Config, skip: frozenset[str] = frozenset()) -> Iterator[Plan]:
    """A link to a plan is that plan, which is reported once under its own path."""
    snapshot = scope.snapshot
    declared: set[str] = set()
    files: dict[str, Entry] = {}
    for entry in yaml_entries(scope):
        if config.hides(entry.path) or entry.path in skip:
            continue
        file = snapshot.follow(entry)
        if not file:
            if entry.mode == LINK and is_declared(entry.path, config):
                yield dangling_plan(entry.path)
        elif file.path not in skip:
            files[file.path] = file
            if is_declared(entry.path, config):
                declared.add(file.path)
    for file, data in snapshot.read(files.values(), MAX_SIZE):
        if file.path in declared:
            yield load(snapshot, file.path, data)
        elif may_be_plan(file.path, data, config):
            plan = load(snapshot, file.path, data)
            if _has_a_task(plan, data):
                yield plan
