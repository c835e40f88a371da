"""Searches through all paths of a commit, such as for links or for scratch.

Every commit hook needs these, so their answers are kept for one commit. The answers for another follow from the
difference between the two, and a hook does not pay for the size of the repository.
"""

import marshal
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property

from guard.core.files import write_atomically
from guard.repo.changes import RAW_DIFF, parse_raw
from guard.repo.git import Call, Repo
from guard.repo.listing import Entry, Listing
from guard.repo.snapshots.patched import Patch

Query = tuple[str, ...]  # the texts that `Listing.containing` takes
LINKS: Query = ()

_BULKY = 1 << 16  # bytes of an answer that is loaded only when it is asked for
_FAR = 200  # changed files, past which the answers are kept anew


class Searches:
    """Git starts on the difference at once."""

    def __init__(self, repo: Repo, commit: str, whole: Callable[[], Listing]) -> None:
        self._repo = repo
        self._commit = commit
        self._whole = whole
        self._file = os.path.join(repo.git_dir, "guard", "searches-1")
        self._found: dict[Query, list[Entry]] = {}
        self._has_news = False
        self._base, self._kept = self._load(bulky=False)
        self._diff: Call | None = None
        if self._base and self._base != commit:
            self._diff = repo.start("diff-tree", "-r", *RAW_DIFF, self._base, commit, "--")

    def find(self, query: Query) -> list[Entry]:
        if query not in self._found:
            self._found[query] = self._search(query)
        return self._found[query]

    def keep(self) -> None:
        """Writes the answers for the next run, if that would save it much."""
        if not self._has_news:
            return
        length = self._repo.oid_length
        queries = {*self._kept, *self._bulky, *self._found}
        answers = {query: Listing.of(self.find(query), length).raw for query in queries}
        bulky = {query: raw for query, raw in answers.items() if len(raw) > _BULKY}
        small = {query: raw for query, raw in answers.items() if query not in bulky}
        with suppress(OSError):
            os.makedirs(os.path.dirname(self._file), exist_ok=True)
            write_atomically(self._file, marshal.dumps((self._commit, small)) + marshal.dumps(bulky))

    def _load(self, bulky: bool) -> tuple[str, dict[Query, bytes]]:
        """The commit, and its small answers or its bulky ones."""
        try:
            with open(self._file, "rb") as file:
                base, answers = marshal.load(file)
                if bulky:
                    answers = marshal.load(file)
            return str(base), dict(answers)
        except (OSError, EOFError, ValueError, TypeError):
            return "", {}

    @cached_property
    def _bulky(self) -> dict[Query, bytes]:
        base, answers = self._load(bulky=True)
        if base != self._base or self._since is None:  # another run has written the file since, or the commit is gone
            return {}
        return answers

    @cached_property
    def _since(self) -> Patch | None:
        """What changed since the kept commit. None if git no longer has that one."""
        if not self._diff:
            return {}
        answer = self._diff.finish()
        if answer.code:
            self._kept = {}
            return None
        patch = {change.path: change.after for change in parse_raw(answer.out)}
        self._has_news |= len(patch) > _FAR
        return patch

    def _search(self, query: Query) -> list[Entry]:
        kept = self._kept.get(query)
        if kept is None:
            kept = self._bulky.get(query)
        if self._since is None or kept is None:
            self._has_news = True
            return _answer(self._whole(), query)
        length = self._repo.oid_length
        new = _answer(Listing.of(filter(None, self._since.values()), length), query)
        patch = dict.fromkeys(self._since) | {entry.path: entry for entry in new}
        return Listing(kept, length).patched(patch).below("")


def _answer(listing: Listing, query: Query) -> list[Entry]:
    if query == LINKS:
        return listing.links()
    return listing.containing(*query)
