"""What a push sends that the remote lacks."""

import os
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from urllib.parse import unquote

from guard.core.errors import UsageError
from guard.core.text import decode
from guard.repo.git import Repo
from guard.repo.history.commits import History
from guard.repo.snapshots.snapshot import Snapshot


class Update(NamedTuple):
    local: str
    remote_ref: str
    remote: str  # zeros for a ref that the remote lacks


def parse_updates(text: str) -> list[Update]:
    """The lines that git gives a pre-push hook. The local ref may hold spaces, as in `main@{1 day ago}`."""
    rows = [line.rsplit(None, 3)[1:] for line in text.split("\n") if line.strip()]
    if any(len(row) != 3 for row in rows):
        raise UsageError("pre-push expects git's lines of `LOCAL-REF LOCAL-ID REMOTE-REF REMOTE-ID` on standard input")
    return [Update(*row) for row in rows]


def pushed(repo: Repo, remote: str, url: str, updates: list[Update]) -> Iterator[History | Snapshot]:
    """The new commits of each ref, or the files of a tag that points at a bare tree."""
    sure, doubtful = _known_commits(repo, remote, url, updates)
    tips = _peeled(repo, (update.local for update in updates if update.local.strip("0")))
    if absent := [tip for tip, kind in tips.items() if kind == "missing"]:
        raise UsageError(f"this repository has no object {absent[0]}")
    # One walk finds the refs that bring nothing, so that pushing a thousand old tags stays quick.
    commits = [tip for tip, kind in tips.items() if kind == "commit"]
    new = set(repo.words("rev-list", "--stdin", lines=[*commits, *("^" + commit for commit in sure)]))
    for tip, kind in tips.items():
        if tip in new:
            history = History(repo, tip, sure + doubtful).complete()
            history.at_worst = History(repo, tip, sure) if doubtful else None
            yield history
        elif kind == "tree":
            yield Snapshot.of_commit(repo, tip)


def _known_commits(repo: Repo, remote: str, url: str, updates: list[Update]) -> tuple[list[str], list[str]]:
    """What this remote has, and what it has only by tracking refs that this push shows to be out of date.

    Other remotes do not count, and guard does not ask the network.
    """
    tracking: dict[str, str] = {}
    names = repo.words("remote")
    urls = {name: decode(repo.run("remote", "get-url", "--", name)).strip() for name in names}
    pushed_to = _address(repo, url or remote)
    here = [name for name, fetched_from in urls.items() if _address(repo, fetched_from) == pushed_to]
    for name in here or [remote]:
        prefix = f"refs/remotes/{name}/"
        words = repo.words("for-each-ref", "--format=%(refname) %(objectname)", prefix)
        for ref, commit in zip(words[::2], words[1::2], strict=True):
            tracking["refs/heads/" + ref.removeprefix(prefix)] = commit
    tracking.pop("refs/heads/HEAD", None)
    doubtful = set()
    distrust_all = bool(url and not here)  # a push URL other than the one that was fetched from
    commits = _peeled(repo, (update.remote for update in updates if update.remote.strip("0")))
    told = {commit for commit, kind in commits.items() if kind == "commit"}
    for update in updates:
        tracked = tracking.pop(update.remote_ref, None)
        if tracked and not update.remote.strip("0"):
            distrust_all = True  # the branch is gone, or this is not the repository that it was fetched from
        elif tracked and update.remote not in commits:
            doubtful.add(tracked)  # a force push over a commit never fetched, which may have purged that history
    (doubtful if distrust_all else told).update(tracking.values())
    return sorted(told), sorted(doubtful - told)


def _address(repo: Repo, url: str) -> str:
    """The same for the ssh, https and file spellings of one repository."""
    if network := re.fullmatch(
        r"(?:(?!file)\w+://(?:[^/@]*@)?([^/:]+)(?::\d+)?/|(?:[^/@]*@)?([^/:]{2,}):(?!//))(.*)", url
    ):
        url = f"{(network[1] or network[2]).lower()}:{network[3].lstrip('/')}"
    else:
        url = os.path.realpath(os.path.join(repo.root, unquote(url[7:]) if url.startswith("file://") else url))
    return url.rstrip("/").removesuffix(".git").rstrip("/")


def _peeled(repo: Repo, names: Iterable[str]) -> dict[str, str]:
    """The id and the type of what each name comes down to."""
    words = repo.words("cat-file", "--batch-check=%(objectname) %(objecttype)", lines=(name + "^{}" for name in names))
    return dict(zip(words[::2], words[1::2], strict=True))
