"""The whole history of every ref."""

import re
from collections.abc import Iterator

from guard.core.errors import GuardError
from guard.core.text import decode
from guard.repo import porcelain
from guard.repo.changes import RAW_DIFF, Change, parse_raw
from guard.repo.git import Repo
from guard.repo.history.commits import BROUGHT_PATHS, UNSHALLOW, shallow_commits


class Archive:
    def __init__(self, repo: Repo) -> None:
        if shallow_commits(repo):
            raise GuardError(f"this clone is shallow, so part of its history is missing. {UNSHALLOW}")
        self.repo = repo

    def brought(self) -> Iterator[Change]:
        """What each commit adds or changes, oldest first. Older stashes are reachable only through a reflog."""
        stashes = porcelain.run(self.repo, "rev-list", "--walk-reflogs", "refs/stash", "--", ok=(0, 128))
        commits = porcelain.run(self.repo, "rev-list", "--all", "--reverse", "--stdin", stdin=stashes)
        return parse_raw(porcelain.run(self.repo, *BROUGHT_PATHS, stdin=commits))

    def tagged_trees(self) -> Iterator[Change]:
        """The files of tags that point at a tree and not at a commit, each under its tree's id."""
        form = "--format=%(objecttype) %(objectname)%0a%(*objecttype) %(*objectname)"
        for line in decode(porcelain.run(self.repo, "for-each-ref", form)).split("\n"):
            if line.startswith("tree "):
                diff = porcelain.run(self.repo, "diff-tree", "-r", *RAW_DIFF, self.repo.empty_tree, line[5:])
                yield from (change._replace(commit=line[5:]) for change in parse_raw(diff))

    def describe(self, commits: set[str]) -> dict[str, tuple[str, str, bool | None]]:
        """Each commit's author, its date, and whether a remote has it.

        That is None where tracking refs cannot tell: they follow no tags, and a bare clone has none.
        """
        if not commits:
            return {}
        has_remote = porcelain.run(self.repo, "remote").strip()
        published = self._commits("--remotes")
        unsure = self._commits("--all" if self.repo.bare else "--tags") if has_remote else set()
        log = ("rev-list", "--no-walk", "--encoding=UTF-8", "--format=%H%x00%an <%ae>%x00%aI", "--stdin")
        lines = decode(porcelain.run(self.repo, *log, stdin="\n".join(commits).encode())).split("\n")
        found: dict[str, tuple[str, str, bool | None]] = dict.fromkeys(commits, ("a tagged tree", "", None))
        for commit, author, date in (line.split("\0") for line in lines if "\0" in line):
            found[commit] = author, date, commit in published or (None if commit in unsure else False)
        return found

    def names(self, commits: list[str]) -> dict[str, str]:
        """For each commit, one ref that keeps it alive."""
        batches = (commits[at : at + 200] for at in range(0, len(commits), 200))
        told = b"".join(porcelain.run(self.repo, "name-rev", "--name-only", *batch) for batch in batches)
        return {
            commit: re.split("[~^]", name)[0] for commit, name in zip(commits, decode(told).split("\n"), strict=False)
        }

    def _commits(self, refs: str) -> set[str]:
        return set(decode(porcelain.run(self.repo, "rev-list", refs)).split())
