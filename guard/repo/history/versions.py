"""Small questions about the stored versions of files, answered without listing any tree."""

import re
from collections.abc import Iterable

from guard.core.text import decode
from guard.repo.git import Repo
from guard.repo.snapshots.blobs import fetch_missing


def in_commits(repo: Repo, path: str, commits: Iterable[str]) -> dict[str, str]:
    """Each blob that the path is or links to, with one of the commits that have it."""
    ask = ("cat-file", "--follow-symlinks", "--batch-check=%(objecttype) %(objectname) %(rest)")
    told = repo.run(*ask, lines=(f"{commit}:{path} {commit}" for commit in commits))
    return dict(re.findall(r"(?m)^blob ([0-9a-f]+) (\w+)$", decode(told)))


def in_index(repo: Repo, path: str) -> list[str]:
    """Several in a conflict, and none for a link."""
    return re.findall(r"(?m)^100\d+ ([0-9a-f]+) ", decode(repo.run("ls-files", "--stage", "--", path)))


def blob_sizes(repo: Repo, oids: list[str]) -> list[int]:
    fetch_missing(repo, oids)
    return [int(word) for word in repo.words("cat-file", "--batch-check=%(objectsize)", lines=oids) if word.isdigit()]


def differ_on_disk(repo: Repo) -> set[str]:
    """The paths that may not be on disk as they are staged."""
    return set(decode(repo.run("diff-files", "-z", "--name-only")).split("\0"))
