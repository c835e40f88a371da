"""What a push sends that the remote lacks."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from guard.errors import UsageError
from guard.repo.git import Repo
from guard.repo.history import History
from guard.repo.scope import Scope
from guard.repo.snapshot import Snapshot
from guard.text import decode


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


def pushed(repo: Repo, remote: str, updates: list[Update]) -> Iterator[Scope]:
    """The new commits of each ref, or the files of a tag that points at a bare tree."""
    known = _known_commits(repo, remote, updates)
    tips = _peeled(repo, (update.local for update in updates if update.local.strip("0")))
    if absent := [tip for tip, kind in tips.items() if kind == "missing"]:
        raise UsageError(f"this repository has no object {absent[0]}")
    # One walk finds the refs that bring nothing, so that pushing a thousand old tags stays quick.
    commits = [tip for tip, kind in tips.items() if kind == "commit"]
    new = set(repo.words("rev-list", "--stdin", lines=[*commits, *("^" + commit for commit in known)]))
    for tip, kind in tips.items():
        if tip in new:
            yield Scope.of_history(History(repo, tip, known).complete())
        elif kind == "tree":
            yield Scope(Snapshot.of_commit(repo, tip))


def _known_commits(repo: Repo, remote: str, updates: list[Update]) -> list[str]:
    """What this remote has, by its tracking refs and by what it has just told git. Other remotes do not count."""
    tracking = {}
    for name in _names(repo, remote):
        prefix = f"refs/remotes/{name}/"
        words = repo.words("for-each-ref", "--format=%(refname) %(objectname)", prefix)
        for ref, commit in zip(words[::2], words[1::2], strict=True):
            tracking["refs/heads/" + ref.removeprefix(prefix)] = commit
    tracking.pop("refs/heads/HEAD", None)
    for update in updates:
        if not update.remote.strip("0"):
            tracking.pop(update.remote_ref, None)  # a stale tracking ref: the remote no longer has that branch
        elif told := repo.commit(update.remote):  # on a force push it may never have been fetched
            tracking[update.remote_ref] = told
    return sorted(set(tracking.values()))


def _names(repo: Repo, remote: str) -> list[str]:
    """The remote's name or, for a push to a URL, the names that have that URL."""
    settings = decode(repo.run("config", "-z", "--get-regexp", r"^remote\..*\.url$", ok=(0, 1))).split("\0")
    pairs = (setting.partition("\n") for setting in settings)
    return [key[len("remote.") : -len(".url")] for key, _, url in pairs if url == remote] or [remote]


def _peeled(repo: Repo, names: Iterable[str]) -> dict[str, str]:
    words = repo.words("cat-file", "--batch-check=%(objectname) %(objecttype)", lines=(name + "^{}" for name in names))
    return dict(zip(words[::2], words[1::2], strict=True))
