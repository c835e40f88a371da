"""Git's index as a snapshot: a commit, and what is staged on top of it."""

from functools import cached_property

from guard.repo.changes import RAW_DIFF, Change, Changes, by_path, undone
from guard.repo.git import Call, Repo
from guard.repo.listing import Listing, Paths
from guard.repo.snapshots.patched import Patched
from guard.repo.snapshots.snapshot import Snapshot
from guard.repo.snapshots.trees import Trees

_LARGE = 4 << 20


def compare(repo: Repo, base: str, *options: str) -> Call:
    return repo.start("diff-index", "--cached", *RAW_DIFF, *options, base, "--")


class Index(Snapshot):
    """Git starts reading at once, and is awaited on first use. The commit is HEAD, unless one is given."""

    repo: Repo

    def __init__(self, repo: Repo, commit: str | None = None) -> None:
        super().__init__(repo)
        self._base = commit or repo.head or repo.empty_tree
        self._stamp = self._file_stamp()
        self._diff = compare(repo, self._base)
        self._trees = Trees(repo, self._base, self._list_base)
        self._searches = self._trees.searches

    @cached_property
    def paths(self) -> Paths:
        patch = {path: change.after for path, change in self.changes.items()}
        return Patched(self._trees, patch, self.oid_length)

    def keep_searches(self) -> None:
        if self._file_stamp() == self._stamp:  # or else what was staged meanwhile could be kept as part of the commit
            self._searches.keep()

    def _file_stamp(self) -> tuple[int, int] | None:
        stat = self.repo.stat_index()
        return stat and (stat.st_ino, stat.st_mtime_ns)

    def is_reading(self) -> bool:
        return self._diff.is_running()

    def is_slow_to_read(self) -> bool:
        """Whether git is still at work on an index of some 40,000 files or more."""
        stat = self.repo.stat_index()
        return stat is not None and stat.st_size > _LARGE and self.is_reading()

    @cached_property
    def changes(self) -> Changes:
        changes = dict(self._reported)
        # `git add -N` shows as an empty file, but is not committed.
        if any(change.oid == self.repo.empty_blob for change in changes.values()):
            changes = by_path(compare(self.repo, self._base, "--ita-invisible-in-index").output())
        if any(change.status == "U" for change in changes.values()):
            # Of a path that is still in conflict, the side that is coming in counts, and that is listed last.
            for side in Listing(self.repo.run("ls-files", "-uz"), self.oid_length).below(""):
                changes[side.path] = Change(side.path, "U", side.mode, side.oid, changes[side.path].before)
        return changes

    @cached_property
    def _reported(self) -> Changes:
        return by_path(self._diff.output())

    def _list_base(self) -> Listing:
        """Git lists its index several times as fast as a commit."""
        return Listing(self.repo.run("ls-files", "-sz"), self.oid_length).patched(undone(self._reported))
