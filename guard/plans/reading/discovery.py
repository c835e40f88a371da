"""Finding the plans that a scope holds."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from guard.config.model import Config
from guard.config.plan_files import YAML_SUFFIXES, is_declared, may_be_plan
from guard.plans.find import MAX_SIZE, cache_key, open_cache, yaml_entries
from guard.plans.model import Claim, Neighbour, Plan
from guard.plans.reading.layout import SnapshotLayout
from guard.plans.reading.reader import dangling_plan, read_plan
from guard.plans.reading.recognition import has_a_task
from guard.repo.listing import LINK, Entry
from guard.repo.scope import Scope
from guard.repo.snapshots.snapshot import Snapshot


def load(snapshot: Snapshot, path: str, data: bytes | None, listed: Snapshot | None = None) -> Plan:
    """A file as a plan, whatever it holds. `listed` has the repository's files, if `snapshot` cannot list them."""
    return read_plan(path, data, SnapshotLayout(snapshot, listed))


def find_plans(scope: Scope, config: Config, skip: frozenset[str] = frozenset()) -> Iterator[Plan]:
    found = _Candidates(scope, config, skip)
    yield from map(dangling_plan, found.dangling)
    other_yaml = {file for file, claims in found.claims.items() if claims is None}
    yield from found.parse([file for file in found.files if file not in other_yaml])


def other_plans(snapshot: Snapshot, config: Config, skip: frozenset[str]) -> list[Neighbour]:
    """All plans but `skip`, as far as those need to know them. No blob is read for this twice."""
    found = _Candidates(Scope(snapshot), config, skip)
    if not found.files:
        return []
    unknown = [file for file in found.files if file not in found.claims]
    neighbours = [Neighbour(plan.path, plan.claims) for plan in found.parse(unknown)]
    for file, claims in found.claims.items():
        if claims:
            neighbours.append(Neighbour(file.path, [Claim(*claim) for claim in claims]))
    return sorted(neighbours)


class _File(NamedTuple):
    entry: Entry
    is_declared: bool  # a plan by its name or by the config, whatever it holds

    @property
    def path(self) -> str:
        return self.entry.path

    @property
    def key(self) -> str:
        return cache_key(self.entry, self.is_declared)


class _Candidates:
    """The YAML files of a scope. A link to a plan is that plan, which counts once, under its own path."""

    def __init__(self, scope: Scope, config: Config, skip: frozenset[str]) -> None:
        self._scope = scope
        self._snapshot = scope.snapshot
        self._config = config
        self.dangling: list[str] = []
        self.files = self._follow(skip)

    @cached_property
    def claims(self) -> dict[_File, Any]:
        """Of the files that were read before, as the cache has them."""
        cached = open_cache(self._scope).values(file.key for file in self.files if file.entry.oid)
        return {file: cached[file.key] for file in self.files if file.key in cached}

    def _follow(self, skip: frozenset[str]) -> list[_File]:
        files: dict[str, _File] = {}
        for entry in yaml_entries(self._scope):
            if self._config.hides(entry.path) or entry.path in skip:
                continue
            declared = is_declared(entry.path, self._config)
            target = self._snapshot.follow(entry)
            if not target:
                if declared and entry.mode == LINK:
                    self.dangling.append(entry.path)
            elif declared:
                files[target.path] = _File(target, is_declared=True)
            elif target.path.lower().endswith(YAML_SUFFIXES):
                files.setdefault(target.path, _File(target, is_declared(target.path, self._config)))
        return [file for file in files.values() if file.path not in skip]

    def parse(self, files: list[_File]) -> list[Plan]:
        """Those of the files that are plans."""
        layout = SnapshotLayout(self._snapshot)
        by_path = {file.path: file for file in files}
        plans = []
        learnt = []
        for entry, data in self._snapshot.read([file.entry for file in files], MAX_SIZE):
            file = by_path[entry.path]
            claims = None
            if file.is_declared or may_be_plan(file.path, data, self._config):
                plan = read_plan(file.path, data, layout)
                if file.is_declared or has_a_task(plan, data):
                    plans.append(plan)
                    claims = plan.claims
            if entry.oid and file not in self.claims:
                learnt.append((file.key, (), claims))
        open_cache(self._scope).store(learnt)
        return plans
