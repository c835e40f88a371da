"""The hooks that can refuse, whether git or a runner calls them."""

import os

from guard.engine.options import Options
from guard.hook.arguments import Arguments
from guard.repo.git import Repo
from guard.repo.staged import Staged
from guard.setup.notice import warn_if_hooks_gone


def run(hook: str, arguments: Arguments) -> int:
    repo = Repo.require("a hook")
    warn_if_hooks_gone(repo)
    if hook == "runner":
        return _under_runner(repo, arguments)
    if hook == "pre-push":
        from guard.hook.push import pre_push

        return pre_push(repo, _options(arguments), arguments.from_git)
    return _commit(repo, arguments, hook)


def _options(arguments: Arguments) -> Options:
    return Options(arguments.only, arguments.strict, arguments.config_file)


def _commit(repo: Repo, arguments: Arguments, hook: str) -> int:
    staged = Staged(repo)
    from guard.hook.commit import commit

    return commit(staged, _options(arguments), hook)


def _under_runner(repo: Repo, arguments: Arguments) -> int:
    """A runner does not say which stage it is in, but its variables do."""
    if os.environ.get("PRE_COMMIT_LOCAL_BRANCH"):
        from guard.hook.push import under_runner

        return under_runner(repo, _options(arguments))
    start = os.environ.get("PRE_COMMIT_FROM_REF")
    end = os.environ.get("PRE_COMMIT_TO_REF", "")
    if os.environ.get("GIT_INDEX_FILE") and not start:
        return _commit(repo, arguments, "pre-commit")
    from guard.engine import checking, scopes
    from guard.report.formats import show_if_any

    # A manual run looks the same with and without --all-files. Checking less would let CI pass unchecked.
    scope = scopes.of_range(repo, f"{start}..{end}") if start else scopes.on_disk(scopes.Place(repo, repo.root, []))
    return show_if_any(checking.check(scope, _options(arguments)))
