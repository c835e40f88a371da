"""The commits of a range or a push, and what they bring."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property

from guard.core.errors import GuardError, UsageError
from guard.core.text import decode, shell_word
from guard.repo.changes import RAW_DIFF, Change, Changes, in_all, parse_raw
from guard.repo.git import Repo
from guard.repo.snapshots.snapshot import Snapshot

UNSHALLOW = "Run `git fetch --unshallow` (GitHub Actions: `fetch-depth: 0`; GitLab: `GIT_DEPTH: 0`)"
# With -c a merge shows what differs from all of its parents. A deletion brings nothing.
BROUGHT_PATHS = ("diff-tree", "--stdin", "-r", "-c", "--root", "--diff-filter=d", *RAW_DIFF)


class History:
    """The commits that lead to `tip` and that none of `known` has."""

    def __init__(self, repo: Repo, tip: str, known: Sequence[str]) -> None:
        self.repo = repo
        self.tip = tip
        self.at_worst: History | None = None  # of a push, if the remote has less than its tracking refs say
        walk = repo.words("rev-list", "--boundary", "--topo-order", "--stdin", lines=between([tip], known))
        self.commits = [commit for commit in walk if commit[0] != "-"]
        self._boundary = [commit[1:] for commit in walk if commit[0] == "-"]
        if not walk:
            self._boundary = [tip]

    @classmethod
    def of_range(cls, repo: Repo, text: str) -> "History":
        ends = re.fullmatch(r"(.+?)\.\.\.?(.*)", text)
        if not ends:
            raise UsageError(f"--range takes A..B, such as origin/main..HEAD, not `{text}`")
        known = []
        if not re.fullmatch("0{40,}", ends[1]):  # CI systems give zeros as the start of a new branch
            known = [_commit(repo, ends[1])]
        history = cls(repo, _commit(repo, ends[2] or "HEAD"), known)
        if known and not history.bases and shallow_commits(repo):
            raise GuardError(f"this shallow clone has no merge base for {text}. {UNSHALLOW}")
        return history.complete()

    def complete(self) -> "History":
        """Across a shallow boundary git answers without an error, but wrongly."""
        cut = shallow_commits(self.repo).intersection(self.commits)
        if cut:
            raise GuardError(f"the history before {min(cut)[:12]} is missing from this shallow clone. {UNSHALLOW}")
        return self

    @cached_property
    def bases(self) -> list[str]:
        """The newest known commits that these build on."""
        if len(self._boundary) < 2:
            return self._boundary
        return self.repo.words("merge-base", "--independent", *self._boundary)

    def snapshot(self) -> Snapshot:
        return Snapshot.of_commit(self.repo, self.tip)

    def changes(self) -> Changes:
        bases = self.bases or [self.repo.empty_tree]
        diffs = (self.repo.run("diff-tree", "-r", *RAW_DIFF, base, self.tip, "--") for base in bases)
        return in_all([{change.path: change for change in parse_raw(diff)} for diff in diffs])

    def brought(self, needles: Iterable[str]) -> Iterator[Change]:
        """What the commits add or change, oldest first, if any of it may hold one of the lower-case `needles`."""
        output = self.repo.run(*BROUGHT_PATHS, lines=reversed(self.commits))
        lowered = output.lower()
        if any(needle.encode() in lowered for needle in needles):
            yield from parse_raw(output)

    def subjects(self, commits: Collection[str]) -> dict[str, str]:
        if not commits:
            return {}
        log = self.repo.run("rev-list", "--no-walk", "--pretty=oneline", "--encoding=UTF-8", "--stdin", lines=commits)
        subjects = {}
        for line in decode(log).split("\n")[:-1]:
            commit, _, subject = line.partition(" ")
            subjects[commit] = subject
        return subjects


def between(tips: Iterable[str], known: Iterable[str]) -> list[str]:
    """The lines that ask `rev-list --stdin` for what leads to `tips` and not to `known`."""
    return [*tips, *("^" + commit for commit in known)]


def shallow_commits(repo: Repo) -> set[str]:
    return set(repo.lines_of(repo.common_dir, "shallow"))


def _commit(repo: Repo, revision: str) -> str:
    commit = repo.commit(revision)
    if commit:
        return commit
    remedy = "Check the name"
    if shallow_commits(repo):
        remedy = UNSHALLOW
    if not re.search("[~^@]|^HEAD$", revision):
        refspec = revision.removeprefix("origin/")
        if refspec != revision:  # a single-branch clone keeps another branch only if told where
            refspec += f":refs/remotes/{revision}"
        remedy += f", and run `git fetch origin {shell_word(refspec)}`"
    raise GuardError(f"this clone has no commit `{revision}`. {remedy}")
