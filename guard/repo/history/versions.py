"""Small questions about files, in commits, in the index and on disk, answered without a snapshot."""

import re
from collections import defaultdict
from collections.abc import Iterable

from guard.core.text import decode, split_nul
from guard.repo.git import Repo
from guard.repo.snapshots.blobs import fetch_missing

# A clone that was not made by `git clone` may have no record of a remote's HEAD.
_DEFAULT_BRANCHES = ("refs/remotes/*/HEAD", "refs/remotes/*/main", "refs/remotes/*/master")


def in_commits(repo: Repo, path: str, commits: Iterable[str]) -> dict[str, list[str]]:
    """Each blob that the path is or links to, with the commits that have it."""
    ask = ("cat-file", "--follow-symlinks", "--batch-check=%(objecttype) %(objectname) %(rest)")
    told = repo.run(*ask, lines=(f"{commit}:{path} {commit}" for commit in commits))
    versions = defaultdict(list)
    for oid, commit in re.findall(r"(?m)^blob ([0-9a-f]+) (.+)$", decode(told)):
        versions[oid].append(commit)
    return versions


def on_branches(repo: Repo, path: str) -> dict[str, list[str]]:
    """The same for the local branches and each remote's default branch, which go by their full names."""
    listing = repo.run("for-each-ref", "--format=%(refname)", "refs/heads/", *_DEFAULT_BRANCHES)
    return in_commits(repo, path, decode(listing).split("\n")[:-1])


def changed_beyond(repo: Repo, path: str, branches: Iterable[str], tips: Iterable[str]) -> bool:
    """Whether one of the branches changes the path in a commit that none of the tips has."""
    ends = [*branches, *("^" + tip for tip in tips)]
    return bool(repo.run("rev-list", "--max-count=1", "--stdin", "--", path, lines=ends))


def in_index(repo: Repo, path: str) -> list[str]:
    """Several in a conflict, and none for a link."""
    return re.findall(r"(?m)^100\d+ ([0-9a-f]+) ", decode(repo.run("ls-files", "--stage", "--", path)))


def blob_sizes(repo: Repo, oids: list[str]) -> list[int]:
    fetch_missing(repo, oids)
    return [int(word) for word in repo.words("cat-file", "--batch-check=%(objectsize)", lines=oids) if word.isdigit()]


def differ_on_disk(repo: Repo) -> set[str]:
    """The paths that may not be on disk as they are staged."""
    return set(split_nul(repo.run("diff-files", "-z", "--name-only")))


def untracked(repo: Repo, even_if_ignored: Iterable[str]) -> list[str]:
    """The untracked files that git does not ignore, and those in folders of these names."""
    exceptions = [f"--exclude=!**/{name}{below}" for name in even_if_ignored for below in ("", "/**")]
    return split_nul(repo.run("ls-files", "-oz", "--exclude-standard", *exceptions))
