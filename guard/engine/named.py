"""Checking the paths that a user names. Each is checked, or the call fails: none is skipped."""

import os
from collections import defaultdict

from guard.config.context import Context
from guard.config.model import LOCK_FILE, NAME
from guard.core.console import warn
from guard.core.errors import GuardError, UsageError
from guard.core.findings import Report, merged
from guard.core.paths import is_within, join
from guard.core.text import some
from guard.engine.checking import context_for, run_guards
from guard.engine.guards import GUARDS
from guard.engine.options import Options
from guard.engine.places import Place, nested_repository
from guard.engine.scopes import on_disk
from guard.repo.git import Repo
from guard.repo.listing import SUBMODULE
from guard.repo.scope import Scope
from guard.repo.snapshots.snapshot import Snapshot
from guard.skills.find import SKILL_FILE

_FEW = 10


def check_place(place: Place, options: Options) -> Report:
    """With no paths named, all of it. Paths in a submodule are checked by that repository's own config."""
    if not place.repo or not place.named:
        return _check(place, options)
    by_repository: dict[str, list[str]] = defaultdict(list)
    for path in place.named:
        if ".git" in path.lower().split("/"):
            raise UsageError(f"{path} lies in git's own folder, which no commit holds")
        by_repository[nested_repository(place.root, path)].append(path)
    return merged(_check_inner(place, folder, paths, options) for folder, paths in by_repository.items())


def _check_inner(outer: Place, folder: str, paths: list[str], options: Options) -> Report:
    if not folder:
        return _check(outer._replace(named=paths), options)
    root = os.path.normpath(os.path.join(outer.root, folder))
    repo = Repo.find(root, foreign=True)
    if not repo or repo.root != root:
        raise UsageError(f"{folder} has a .git that is no repository")
    report = _check(Place(repo, root, [path[len(folder) + 1 :] for path in paths]), options)
    findings = [finding._replace(path=join(folder, finding.path)) for finding in report.findings]
    return report._replace(findings=findings)


def _check(place: Place, options: Options) -> Report:
    scope = on_disk(place)
    named = [path for path in scope.named or place.named if path]
    for path in named:
        _refuse_absent_submodule(scope.snapshot, path)
    context = context_for(scope, options)
    context.config = context.config._replace(named=_excluded(context, named))
    report = run_guards(context, options.only)
    scope.snapshot.keep_searches()
    idle = [path for path in named if report.is_empty or _holds_nothing(context, path, report)]
    if idle:
        warn(f"there is nothing that guard checks in {some(idle)}")
    return report


def _holds_nothing(context: Context, path: str, report: Report) -> bool:
    """For one of a few named paths. In a long list, as a shell's `*` makes, many are bound to hold nothing."""
    named = context.scope.named or []
    if not 1 < len(named) <= _FEW or any(is_within(finding.path, path) for finding in report.findings):
        return False
    if path in (LOCK_FILE, NAME, *context.config.catalogs):
        return False
    alone = Context(Scope(context.snapshot, [path]), context.config, context.loader, context.strict)
    return not any(guard.concerns(alone) for guard in GUARDS if guard.is_counted)


def _refuse_absent_submodule(snapshot: Snapshot, path: str) -> None:
    entry = snapshot.get(path)
    if entry and entry.mode == SUBMODULE:
        raise GuardError(f"{path} is a submodule that is not checked out; run `git submodule update --init`")


def _excluded(context: Context, named: list[str]) -> set[str]:
    if not context.config.exclude:
        return set()
    return {path for path in named if _would_be_skipped(context, path)}


def _would_be_skipped(context: Context, path: str) -> bool:
    """Whether the config hides the skill that a folder is, or else every file of the path."""
    skill_file = context.snapshot.get(join(path, SKILL_FILE))
    entries = [skill_file] if skill_file else context.snapshot.under(path)
    return all(context.config.hides(entry.path) for entry in entries)
