"""The pre-push hook."""

from collections.abc import Sequence
from contextlib import suppress

from guard.check import check, in_order
from guard.errors import UsageError
from guard.findings import Report
from guard.options import Options
from guard.repo.git import Repo
from guard.repo.push import Update, pushed
from guard.repo.staged import Staged
from guard.report import show_if_any


def push(repo: Repo, options: Options, remote: str, url: str, updates: list[Update]) -> int:
    # A branch that is older than the config does not know the scratch roots that guard this clone today.
    roots: Sequence[str] = ()
    if not repo.bare:
        with suppress(UsageError):
            roots = options.config(Staged(repo).snapshot).scratch_roots
    reports = []
    for scope in pushed(repo, remote, url, updates):
        config = options.config(scope.snapshot)
        reports.append(check(scope, options, config._replace(scratch_roots=sorted({*config.scratch_roots, *roots}))))
    # Refs that share a commit share its findings.
    findings = {finding[:6]: finding for report in reports for finding in report.findings}.values()
    return show_if_any(
        Report(in_order(findings), sum(each.skills for each in reports), sum(each.plans for each in reports))
    )
