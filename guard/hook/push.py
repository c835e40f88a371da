"""The pre-push hook."""

from collections.abc import Sequence
from contextlib import suppress

from guard.core.errors import UsageError
from guard.core.findings import merged
from guard.engine.checking import check
from guard.engine.options import Options
from guard.repo.git import Repo
from guard.repo.push import Update, pushed
from guard.repo.staged import Staged
from guard.report.formats import show_if_any


def push(repo: Repo, options: Options, remote: str, url: str, updates: list[Update]) -> int:
    # A branch that is older than the config does not know the scratch roots that guard this clone today.
    roots: Sequence[str] = ()
    if not repo.bare:
        with suppress(UsageError):
            roots = options.loader.load(Staged(repo).snapshot).scratch_roots
    reports = []
    for scope in pushed(repo, remote, url, updates):
        config = options.loader.load(scope.snapshot)
        reports.append(check(scope, options, config._replace(scratch_roots=sorted({*config.scratch_roots, *roots}))))
    return show_if_any(merged(reports))  # refs that share a commit share its findings
