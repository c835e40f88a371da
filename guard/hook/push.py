"""The pre-push hook, as git calls it and as a runner does."""

import os
import sys

from guard.core.text import decode
from guard.engine.options import Options
from guard.engine.pushing import check_push
from guard.repo.git import Repo
from guard.repo.history.push import Push, Update, parse_updates
from guard.repo.history.remote import Remote
from guard.report.formats import show_if_any
from guard.setup.once import once


def pre_push(repo: Repo, options: Options, args: list[str]) -> int:
    """Git gives the remote's name and URL as arguments, and the refs on standard input."""
    name, url = [*args, "", ""][:2]  # someone's own hook may pass neither on
    updates = parse_updates(decode(sys.stdin.buffer.read()))
    remote = Remote(repo, name or "origin", url)
    tips = [update.local for update in updates]
    return once(repo, options, url, tips, lambda: show_if_any(check_push(Push(remote, updates), options)))


def under_runner(repo: Repo, options: Options) -> int:
    """A runner tells of one ref. It may take the start of the range from tracking refs, so that is no proof."""
    url = os.environ.get("PRE_COMMIT_REMOTE_URL", "")
    remote = Remote(repo, os.environ.get("PRE_COMMIT_REMOTE_NAME") or "origin", url)
    tip = os.environ.get("PRE_COMMIT_TO_REF") or os.environ["PRE_COMMIT_LOCAL_BRANCH"]
    start = os.environ.get("PRE_COMMIT_FROM_REF", "").split()

    def check() -> int:
        push = Push(remote, [Update(tip, remote_ref="", remote="0")], presumed=start)
        return show_if_any(check_push(push, options))

    return once(repo, options, url, [tip], check, under_runner=True)
