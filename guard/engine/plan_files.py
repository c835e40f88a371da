"""Checking the files that are given to `guard plan`. Such a file is a plan whatever its name, wherever it lies."""

import os
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from guard.config.model import Config
from guard.core.errors import RefusedError, UsageError, reason
from guard.core.files import read_limited, relative_to
from guard.core.findings import Report
from guard.engine.guards import nothing_checked
from guard.engine.judging import judge
from guard.engine.options import Options
from guard.engine.places import Place, refuse_escape
from guard.plans.check_plans import check_plans
from guard.plans.find import MAX_SIZE
from guard.plans.model import Plan
from guard.plans.reading.discovery import load, other_plans
from guard.plans.rules.tasks import require_valid
from guard.repo.snapshots.disk import Folder
from guard.repo.snapshots.snapshot import Snapshot
from guard.repo.snapshots.worktree import WorkTree


class CheckedPlans(NamedTuple):
    plans: list[Plan]
    report: Report
    config: Config


def check_plan_files(place: Place, files: Sequence[str], options: Options) -> CheckedPlans:
    named = {os.path.realpath(file): file for file in files}
    inside = frozenset(filter(None, (relative_to(place.root, real) for real in named)))
    tree = None
    if place.repo and not place.repo.bare:
        tree = WorkTree(place.repo, at_once=bool(inside))  # a plan from elsewhere seldom needs it
    disk = Folder(place.root, ())
    listed = tree or Folder(place.root)
    plans = [_read(disk, listed, file, real) for real, file in named.items()]
    config = options.loader.load(disk)
    others = []
    if tree and not all(map(config.hides, inside)):
        others = other_plans(tree, config, inside)  # for their scratch paths
    sources = {plan.path: plan.source for plan in plans if plan.source}
    problems = check_plans(plans, others, partial(config.may_show, strict=options.strict))
    findings = judge(problems, config, options.strict, lambda _: sources.items())
    return CheckedPlans(plans, Report(findings, nothing_checked() | {"plans": len(plans)}), config)


def refuse_silenced_faults(plan: Plan) -> None:
    """A comment or the config can silence a fault that still stands in the way of showing or running the plan."""
    try:
        require_valid(plan)
    except ValueError as error:
        raise RefusedError(f"{plan.path} cannot be used: {error}") from None


def _read(disk: Folder, listed: Snapshot, file: str, real: str) -> Plan:
    refuse_escape(disk.root, file, real)
    try:
        data = read_limited(file, MAX_SIZE)
    except OSError as error:
        raise UsageError(reason(error)) from None
    return load(disk, relative_to(disk.root, real) or real, data, listed)
