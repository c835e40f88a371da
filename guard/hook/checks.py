"""The hooks that can refuse, whether git or a runner calls them. Each import waits until git has work to do."""

import os
from typing import TYPE_CHECKING

from guard.hook.arguments import Arguments
from guard.repo.git import Lookup, Repo, required

if TYPE_CHECKING:
    from guard.engine.options import Options


def run(hook: str, arguments: Arguments) -> int:
    lookup = Lookup()
    from guard.repo.staged import Staged
    from guard.setup.notice import warn_if_hooks_gone

    repo = required(lookup.result(), "a hook")
    warn_if_hooks_gone(repo)
    # A runner does not say which stage it is in, but its variables do.
    is_runner = hook == "runner"
    if hook == "pre-push" or (is_runner and os.environ.get("PRE_COMMIT_LOCAL_BRANCH")):
        return _push(repo, arguments, is_runner)
    if is_runner and (os.environ.get("PRE_COMMIT_FROM_REF") or not os.environ.get("GIT_INDEX_FILE")):
        return _manual_run(repo, arguments)
    staged = Staged(repo)
    from guard.hook.commit import commit

    return commit(staged, _options(arguments), "pre-commit" if is_runner else hook)


def _options(arguments: Arguments) -> "Options":
    from guard.engine.options import Options

    return Options(arguments.only, arguments.strict, arguments.config_file)


def _push(repo: Repo, arguments: Arguments, is_runner: bool) -> int:
    from guard.hook.push import pre_push, under_runner

    if is_runner:
        return under_runner(repo, _options(arguments))
    return pre_push(repo, _options(arguments), arguments.from_git)


def _manual_run(repo: Repo, arguments: Arguments) -> int:
    """It looks the same with and without --all-files. Checking less than everything would let CI pass unchecked."""
    from guard.engine import checking, scopes
    from guard.engine.places import Place
    from guard.repo.history.commits import History
    from guard.repo.scope import Scope
    from guard.report.formats import show_if_any

    start = os.environ.get("PRE_COMMIT_FROM_REF")
    if start:
        scope = Scope.of_history(History.of_range(repo, f"{start}..{os.environ.get('PRE_COMMIT_TO_REF', '')}"))
    else:
        scope = scopes.on_disk(Place(repo, repo.root, []))
    return show_if_any(checking.check(scope, _options(arguments)))
