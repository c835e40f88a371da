"""What a push sends, and what the remote has of it."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from guard.core.errors import UsageError
from guard.repo.git import Repo
from guard.repo.history.commits import held, walk
from guard.repo.history.remote import Remote

# The default branch nearly always settles it. The thousands of refs that a forge keeps for pull requests are left out.
_FETCHED_IN_TURN = (("HEAD",), ("refs/heads/", "refs/tags/"))


class Update(NamedTuple):
    """One ref of a push. An id is all zeros on the side that lacks the ref."""

    local: str
    remote_ref: str
    remote: str


def parse_updates(text: str) -> list[Update]:
    """The lines that git gives a pre-push hook. The local ref may hold spaces, as in `main@{1 day ago}`."""
    rows = [line.rsplit(None, 3)[1:] for line in text.split("\n") if line.strip()]
    if any(len(row) != 3 for row in rows):
        raise UsageError("pre-push expects git's lines of `LOCAL-REF LOCAL-ID REMOTE-REF REMOTE-ID` on standard input")
    return [Update(*row) for row in rows]


class Push:
    """The remote has the `known` commits for certain. That it has the `presumed` ones is only this clone's belief."""

    def __init__(self, remote: Remote, updates: list[Update], presumed: Iterable[str] = ()) -> None:
        self.repo = remote.repo
        self._remote = remote
        self._refs: dict[str, str] | None = None
        kinds = _peeled(self.repo, [update.local for update in updates if _exists(update.local)])
        self.tips = [oid for oid, kind in kinds.items() if kind == "commit"]
        self.trees = [oid for oid, kind in kinds.items() if kind == "tree"]  # a tag may point at one
        self.known = held(self.repo, [update.remote for update in updates if _exists(update.remote)])
        tracked = remote.tracked()
        reported = set(self.known)
        for update in updates:
            if update.remote in reported or not _exists(update.remote):
                tracked.pop(update.remote_ref, None)  # git knows better
        self.presumed = held(self.repo, [*tracked.values(), *presumed])

    def unsent(self) -> dict[str, list[str]]:
        """Each commit that the remote may lack, with its parents."""
        return walk(self.repo, self.tips, self.known)

    def presumably_unsent(self) -> dict[str, list[str]]:
        return walk(self.repo, self.tips, [*self.known, *self.presumed])

    def ask_about(self, commits: Collection[str]) -> None:
        """Learns from the remote, into `known`, which of these commits one of its refs holds.

        That it merely has the object is not enough: a purged commit stays there, out of reach, until a push revives it.
        """
        if self._refs is None:
            self._refs = self._remote.refs()
            self.known += held(self.repo, self._refs.values())
        # The remote may have moved on from them, to commits that this clone has not seen.
        for prefixes in _FETCHED_IN_TURN:
            doubted = self.unsent().keys() & commits
            if not doubted or self._were_made_here(doubted):
                return
            tips = {oid for ref, oid in self._refs.items() if ref.startswith(prefixes)}
            unseen = tips.difference(self.known)
            if unseen:
                self._remote.fetch(unseen)
                self.known += held(self.repo, unseen)

    def is_to_a_stranger(self) -> bool:
        """Whether this clone knows nothing of the remote, although it has history from another, as for a new fork."""
        return not self.known and not self.presumed and self._has_tracking_refs()

    def _were_made_here(self, commits: set[str]) -> bool:
        """Then a fetch, which may be long, would tell nothing. A clone without tracking refs cannot know."""
        if not self._has_tracking_refs():
            return False
        ask = ("rev-list", "--ignore-missing", "--stdin", "--not", "--remotes", "FETCH_HEAD", "--")
        return commits.issubset(self.repo.words(*ask, lines=commits))

    def _has_tracking_refs(self) -> bool:
        return bool(self.repo.words("for-each-ref", "--count=1", "refs/remotes/"))


def _exists(oid: str) -> bool:
    return bool(oid.strip("0"))


def _peeled(repo: Repo, names: list[str]) -> dict[str, str]:
    """The id and the type of what each name comes down to."""
    words = repo.words("cat-file", "--batch-check=%(objectname) %(objecttype)", lines=(name + "^{}" for name in names))
    kinds = dict(zip(words[::2], words[1::2], strict=True))
    for name, kind in kinds.items():
        if kind == "missing":
            raise UsageError(f"this repository has no object {name.removesuffix('^{}')}")
    return kinds
