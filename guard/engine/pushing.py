"""What a push checks."""

from collections.abc import Sequence
from contextlib import suppress

from guard.core.errors import UsageError
from guard.core.findings import Report, merged
from guard.engine.checking import check
from guard.engine.options import Options
from guard.repo.git import Repo
from guard.repo.history.commits import History
from guard.repo.history.push import Update, pushed
from guard.repo.scope import Scope
from guard.repo.staged import Staged


def check_push(repo: Repo, options: Options, remote: str, url: str, updates: list[Update]) -> Report:
    # A branch that is older than the config does not know the scratch roots that guard this clone today.
    roots: Sequence[str] = ()
    if not repo.bare:
        with suppress(UsageError):
            roots = options.loader.load(Staged(repo).snapshot).scratch_roots
    reports = []
    for content in pushed(repo, remote, url, updates):
        scope = Scope.of_history(content) if isinstance(content, History) else Scope(content)
        config = options.loader.load(scope.snapshot)
        reports.append(check(scope, options, config._replace(scratch_roots=sorted({*config.scratch_roots, *roots}))))
    return merged(reports)  # refs that share a commit share its findings
