"""Git's index, and what committing it would change."""

import os
from functools import cached_property

from guard.repo.changes import RAW_DIFF, Change, Changes, in_all, parse_raw
from guard.repo.git import Call, Repo
from guard.repo.listing import Entry
from guard.repo.snapshots.snapshot import Snapshot


class Staged:
    """Git starts reading at once, and is awaited on first use. Changes are from HEAD, or from `since`."""

    def __init__(self, repo: Repo, since: str | None = None) -> None:
        self.repo, self.since = repo, since
        self._base = since or repo.head or repo.empty_tree
        self._listing = repo.start("ls-files", "-sz")
        self._diff = self._compare(self._base)

    def _compare(self, base: str, *options: str) -> Call:
        return self.repo.start("diff-index", "--cached", *RAW_DIFF, *options, base, "--")

    @cached_property
    def differences(self) -> Changes:
        """As git reports them, which it does well before it has listed the index."""
        return _by_path(self._diff)

    @cached_property
    def _read(self) -> tuple[Snapshot, Changes]:
        snapshot = Snapshot(self.repo, self._listing.output())
        changes = dict(self.differences)
        corrections: dict[str, Entry | None] = {}
        # `git add -N` shows as an empty file, but is not committed.
        if empty := [path for path, change in changes.items() if change.oid == self.repo.empty_blob]:
            changes = _by_path(self._compare(self._base, "--ita-invisible-in-index"))
            corrections = {path: None for path in empty if path not in changes or changes[path].is_deletion}
        # Of a path that is still in conflict, the side that is coming in counts.
        for path in [path for path, change in changes.items() if change.status == "U"]:
            corrections[path] = side = [entry for entry in snapshot.ending(path) if entry.path == path][-1]
            changes[path] = Change(path, "U", side.mode, side.oid, changes[path].before)
        return Snapshot(self.repo, snapshot.listing.patched(corrections).raw), changes

    @property
    def snapshot(self) -> Snapshot:
        return self._read[0]

    @property
    def all_changes(self) -> Changes:
        """Also those that a merge brings."""
        return self._read[1]

    @cached_property
    def changes(self) -> Changes:
        """Without what a merge takes unchanged from a commit that a remote has."""
        tracked = self.merging and self.repo.words("for-each-ref", "--format=%(objectname)", "refs/remotes/")
        remotes = tracked + [head for head in self.merging if head in self._fetched]
        if not remotes:
            return self.all_changes
        from guard.repo.history.commits import History

        bases = {base for head in self.merging for base in History(self.repo, head, remotes).bases}
        return in_all([self.all_changes, *(_by_path(self._compare(base)) for base in sorted(bases))])

    @cached_property
    def merging(self) -> list[str]:
        """The commits being merged. At pre-merge-commit MERGE_HEAD is not written yet, and only variables tell."""
        named = (name.removeprefix("GITHEAD_") for name in os.environ if name.startswith("GITHEAD_"))
        squashed = [line[7:] for line in self.repo.lines_of(self.repo.git_dir, "SQUASH_MSG") if line[:7] == "commit "]
        heads = self.repo.lines_of(self.repo.git_dir, "MERGE_HEAD")
        return heads or list(filter(None, map(self.repo.commit, (*named, *squashed[:1]))))

    @cached_property
    def _fetched(self) -> set[str]:
        """A pull from a URL leaves no tracking ref. One from `.` is no pull from a remote."""
        lines = self.repo.lines_of(self.repo.git_dir, "FETCH_HEAD")
        return {line.partition("\t")[0] for line in lines if not line.endswith((" .", "\t."))}

    @property
    def is_partial_commit(self) -> bool:
        """`git commit PATH` commits a temporary index, so a later `git add` does not reach it."""
        return os.path.basename(os.environ.get("GIT_INDEX_FILE", "")).startswith("next-index-")


def _by_path(diff: Call) -> Changes:
    return {change.path: change for change in parse_raw(diff.output())}
