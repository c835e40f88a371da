"""The commits of a range or a push, and what they bring."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain

from guard.core.errors import GuardError, UsageError
from guard.core.text import decode, shell_word
from guard.repo.changes import RAW_DIFF, Change, Changes, by_path, in_all, parse_raw
from guard.repo.git import Repo
from guard.repo.snapshots.blobs import fetch_missing
from guard.repo.snapshots.snapshot import Snapshot

UNSHALLOW = "Run `git fetch --unshallow` (GitHub Actions: `fetch-depth: 0`; GitLab: `GIT_DEPTH: 0`)"
# With -c a merge shows what differs from all of its parents. A deletion brings nothing.
_BROUGHT_PATHS = ("diff-tree", "--stdin", "-r", "-c", "--root", "--diff-filter=d", *RAW_DIFF)
_BATCH = 10_000  # commits to a git process, which keeps its output small however long the history is


class History:
    """The commits that lead to `tip` and that none of `known` has."""

    def __init__(self, repo: Repo, tip: str, known: Sequence[str]) -> None:
        self.repo = repo
        self.tip = tip
        self._known = known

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
        refuse_shallow(repo, history.commits)
        return history

    @cached_property
    def _parents(self) -> dict[str, list[str]]:
        return walk(self.repo, [self.tip], self._known)

    @cached_property
    def commits(self) -> list[str]:
        """Newest first."""
        return list(self._parents)

    @cached_property
    def suspects(self) -> list[str]:
        """The commits that `brought` reads: all of them, unless a push has ruled some out."""
        return self.commits

    @cached_property
    def boundary(self) -> list[str]:
        """The known commits that these build on."""
        if not self.commits:
            return [self.tip]
        return boundary_of(self._parents)

    @cached_property
    def bases(self) -> list[str]:
        """The newest of those."""
        if len(self.boundary) < 2:
            return self.boundary
        return self.repo.words("merge-base", "--independent", *self.boundary)

    def snapshot(self) -> Snapshot:
        return Snapshot.of_commit(self.repo, self.tip)

    def changes(self) -> Changes:
        bases = self.bases or [self.repo.empty_tree]
        diffs = (self.repo.run("diff-tree", "-r", *RAW_DIFF, base, self.tip, "--") for base in bases)
        return in_all([by_path(diff) for diff in diffs])

    def brought(self, is_wanted: Callable[[bytes], bool]) -> Iterator[Change]:
        return brought(self.repo, self.suspects, is_wanted)

    def subjects(self, commits: Collection[str]) -> dict[str, str]:
        if not commits:
            return {}
        log = self.repo.run("rev-list", "--no-walk", "--pretty=oneline", "--encoding=UTF-8", "--stdin", lines=commits)
        subjects = {}
        for line in decode(log).split("\n")[:-1]:
            commit, _, subject = line.partition(" ")
            subjects[commit] = subject
        return subjects


def walk(repo: Repo, tips: Iterable[str], known: Iterable[str]) -> dict[str, list[str]]:
    """The parents of each commit that leads to one of `tips` and to none of `known`. Children come first."""
    ends = [*tips, *("^" + commit for commit in known)]
    parents = {}
    for line in repo.run("rev-list", "--topo-order", "--parents", "--stdin", lines=ends).decode().splitlines():
        commit, *others = line.split()
        parents[commit] = others
    return parents


def boundary_of(parents: dict[str, list[str]]) -> list[str]:
    """The commits that a walk stopped at."""
    mentioned = dict.fromkeys(chain.from_iterable(parents.values()))
    return [commit for commit in mentioned if commit not in parents]


def brought(repo: Repo, commits: Sequence[str], is_wanted: Callable[[bytes], bool]) -> Iterator[Change]:
    """What the commits add or change. `is_wanted` sees git's raw output, most of which is not worth parsing."""
    for start in range(0, len(commits), _BATCH):
        batch = commits[start : start + _BATCH]
        fetch_missing(repo, absent_trees(repo, batch))
        output = repo.run(*_BROUGHT_PATHS, lines=batch)
        if is_wanted(output):
            yield from parse_raw(output)


def held(repo: Repo, objects: Collection[str]) -> list[str]:
    """The commits that this clone has for these ids. Unlike `cat-file`, this makes no partial clone fetch the rest."""
    if not objects:
        return []
    ask = ("rev-list", "--no-walk=unsorted", "--ignore-missing", "--missing=allow-any", "--stdin")
    return repo.words(*ask, lines=objects)


def absent_trees(repo: Repo, commits: Iterable[str]) -> list[str]:
    """The folders of these commits and of their parents that a partial clone has not fetched."""
    if not repo.is_partial:
        return []
    revisions = [commit + suffix for commit in commits for suffix in ("", "^@")]
    ask = ("rev-list", "--no-walk", "--objects", "--no-object-names", "--filter=blob:none", "--missing=print")
    return [word[1:] for word in repo.words(*ask, "--stdin", lines=revisions) if word.startswith("?")]


def refuse_shallow(repo: Repo, commits: Iterable[str]) -> None:
    """Across a shallow boundary git answers without an error, but wrongly."""
    cut = shallow_commits(repo).intersection(commits)
    if cut:
        raise GuardError(f"the history before {min(cut)[:12]} is missing from this shallow clone. {UNSHALLOW}")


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
        refspec = re.sub("^(refs/remotes/)?origin/", "", revision)
        if refspec != revision:  # a single-branch clone keeps another branch only if told where
            refspec += f":refs/remotes/origin/{refspec}"
        remedy += f", and run `git fetch origin {shell_word(refspec)}`"
    raise GuardError(f"this clone has no commit `{revision}`. {remedy}")
