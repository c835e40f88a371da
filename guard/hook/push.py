"""The pre-push hook, as git calls it and as a runner does."""

import os
import sys

from guard.core.text import decode
from guard.engine.options import Options
from guard.engine.pushing import check_push
from guard.repo.git import Repo
from guard.repo.history.push import Update, parse_updates
from guard.report.formats import show_if_any


def pre_push(repo: Repo, options: Options, args: list[str]) -> int:
    """Git gives the remote's name and URL as arguments, and the refs on standard input."""
    name, url, *_ = *args, "", ""
    return push(repo, options, name or "origin", url, parse_updates(decode(sys.stdin.buffer.read())))


def under_runner(repo: Repo, options: Options) -> int:
    variable = os.environ.get
    branch = os.environ["PRE_COMMIT_LOCAL_BRANCH"]
    tip = variable("PRE_COMMIT_TO_REF") or repo.commit(branch) or branch
    # The start is a commit that the remote has, but not always the tip of the pushed branch.
    update = Update(local=tip, remote_ref="", remote=variable("PRE_COMMIT_FROM_REF") or "0")
    return push(repo, options, variable("PRE_COMMIT_REMOTE_NAME", ""), variable("PRE_COMMIT_REMOTE_URL", ""), [update])


def push(repo: Repo, options: Options, remote: str, url: str, updates: list[Update]) -> int:
    return show_if_any(check_push(repo, options, remote, url, updates))
