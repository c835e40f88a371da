"""`guard hook`: what git and the hook runners call. It does without click, whose import would double its time."""

import os
import sys

from guard.core.console import say
from guard.core.errors import UsageError
from guard.core.stages import CHECK_HOOKS, REINDEX_HOOKS
from guard.core.text import decode, quoted
from guard.engine.options import Options
from guard.repo.git import Repo
from guard.repo.staged import Staged

_NAMES = (*CHECK_HOOKS, *REINDEX_HOOKS, "runner")
_USAGE = f"Usage: guard hook {'|'.join(_NAMES)} [--only skills,scratch,plans] [--strict] [--config FILE] [ARGS]..."


def main(argv: list[str]) -> int:
    if "--help" in argv[:2] or "-h" in argv[:2]:
        say(_USAGE)
        return 0
    if not argv or argv[0] not in _NAMES:
        raise UsageError(f"{f'there is no hook {quoted(argv[0])}' if argv else 'name a hook'}. {_USAGE}")
    name = argv[0]
    if name in REINDEX_HOOKS:
        from guard.hook.reindex import reindex

        return reindex()
    options, args = _parse(argv[1:])
    if name == "runner":
        return _runner(options)
    repo = Repo.require("a hook")
    if name == "pre-push":
        remote, url, *_ = *args, "", ""
        from guard.hook.push import push
        from guard.repo.push import parse_updates

        return push(repo, options, remote or "origin", url, parse_updates(decode(sys.stdin.buffer.read())))
    return _commit(repo, options, name)


def _parse(argv: list[str]) -> tuple[Options, list[str]]:
    values: dict[str, list[str]] = {"--only": [], "--config": []}
    args, words = [], iter(argv)
    for word in words:
        flag, equals, value = word.partition("=")
        if flag in values and (value := value if equals else next(words, "")):
            values[flag].append(value)
        elif word.startswith("--") and word != "--strict":
            raise UsageError(f"{quoted(word)} is unknown, or lacks its value. {_USAGE}")
        elif word != "--strict":
            args.append(word)
    return Options(values["--only"], "--strict" in argv, next(reversed(values["--config"]), None)), args


def _commit(repo: Repo, options: Options, hook: str) -> int:
    staged = Staged(repo)
    from guard.hook.commit import commit  # while git is at work

    return commit(staged, options, hook)


def _runner(options: Options) -> int:
    """A runner does not say which stage it is in, but its variables do."""
    repo, variable = Repo.require("a hook"), os.environ.get
    start, end = variable("PRE_COMMIT_FROM_REF"), variable("PRE_COMMIT_TO_REF")
    if branch := variable("PRE_COMMIT_LOCAL_BRANCH"):
        from guard.hook.push import push
        from guard.repo.push import Update

        # `start` is a commit that the remote has, but not always the tip of the pushed branch.
        update = Update(local=end or repo.commit(branch) or branch, remote_ref="", remote=start or "0")
        remote, url = variable("PRE_COMMIT_REMOTE_NAME", ""), variable("PRE_COMMIT_REMOTE_URL", "")
        return push(repo, options, remote, url, [update])
    if variable("GIT_INDEX_FILE") and not start:
        return _commit(repo, options, "pre-commit")
    from guard.engine.checking import check
    from guard.repo.history.commits import History
    from guard.repo.scope import Scope
    from guard.repo.snapshots.worktree import WorkTree
    from guard.report.formats import show_if_any

    # A manual run looks the same with and without --all-files. Checking less would let CI pass unchecked.
    scope = Scope.of_history(History.of_range(repo, f"{start}..{end or ''}")) if start else Scope(WorkTree(repo))
    return show_if_any(check(scope, options))
