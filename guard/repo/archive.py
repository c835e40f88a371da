"""The whole history of every ref."""

from collections.abc import Iterator

from guard.errors import GuardError
from guard.repo import porcelain
from guard.repo.changes import Change, parse_raw
from guard.repo.git import Repo
from guard.repo.history import BROUGHT_PATHS, UNSHALLOW, shallow_commits
from guard.text import decode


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

    def describe(self, commits: set[str]) -> dict[str, tuple[str, str, bool]]:
        """Each commit's author, its date, and whether a remote-tracking ref has it."""
        if not commits:
            return {}
        published = set(decode(porcelain.run(self.repo, "rev-list", "--remotes")).split())
        form = "--format=%H%x00%an <%ae>%x00%aI"
        log = porcelain.run(self.repo, "rev-list", "--no-walk", form, "--stdin", stdin="\n".join(commits).encode())
        rows = (line.split("\0") for line in decode(log).split("\n") if "\0" in line)
        return {commit: (author, date, commit in published) for commit, author, date in rows}
