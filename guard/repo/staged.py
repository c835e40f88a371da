"""Git's index, and what committing it would change."""

import os
from functools import cached_property

from guard.repo.changes import Changes, by_path, in_all
from guard.repo.git import Repo
from guard.repo.history.commits import History
from guard.repo.snapshots.index import Index, compare


class Staged:
    """Git starts reading at once, and is awaited on first use. Changes are from HEAD, or from `since`."""

    def __init__(self, repo: Repo, since: str | None = None) -> None:
        self.repo = repo
        self.since = since
        self._index = Index(repo, since)

    @property
    def snapshot(self) -> Index:
        return self._index

    @property
    def all_changes(self) -> Changes:
        """Also those that a merge brings."""
        return self._index.changes

    @cached_property
    def changes(self) -> Changes:
        """Without what a merge takes unchanged from a commit that a remote has."""
        if not self.merging:
            return self.all_changes
        remotes = self.repo.words("for-each-ref", "--format=%(objectname)", "refs/remotes/")
        remotes += self._fetched().intersection(self.merging)
        if not remotes:
            return self.all_changes
        bases = {base for head in self.merging for base in History(self.repo, head, remotes).bases}
        diffs = [by_path(compare(self.repo, base).output()) for base in sorted(bases)]
        return in_all([self.all_changes, *diffs])

    @cached_property
    def merging(self) -> list[str]:
        """The commits being merged. At pre-merge-commit MERGE_HEAD is not written yet, and only variables tell."""
        heads = self.repo.lines_of(self.repo.git_dir, "MERGE_HEAD")
        if heads:
            return heads
        names = [name.removeprefix("GITHEAD_") for name in os.environ if name.startswith("GITHEAD_")]
        for line in self.repo.lines_of(self.repo.git_dir, "SQUASH_MSG"):
            if line.startswith("commit "):  # the first is the tip of what is squashed
                names.append(line.removeprefix("commit "))
                break
        return list(filter(None, map(self.repo.commit, names)))

    def _fetched(self) -> set[str]:
        """A pull from a URL leaves no tracking ref. One from `.` is no pull from a remote."""
        lines = self.repo.lines_of(self.repo.git_dir, "FETCH_HEAD")
        return {line.partition("\t")[0] for line in lines if not line.endswith((" .", "\t."))}

    @property
    def is_partial_commit(self) -> bool:
        """`git commit PATH` commits a temporary index, so a later `git add` does not reach it."""
        return os.path.basename(os.environ.get("GIT_INDEX_FILE", "")).startswith("next-index-")
