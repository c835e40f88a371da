"""The three changes that can be reviewed: a range of commits, what is staged, and the working tree."""

from guard.repo.changes import Change
from guard.repo.git import Repo
from guard.repo.listing import Entry
from guard.repo.scope import Scope
from guard.repo.snapshots.worktree import WorkTree
from guard.repo.staged import Staged

_GONE = "000000"


def of_staged(staged: Staged) -> Scope:
    """Also what a merge brings, since that is new to the reader too."""
    return Scope(staged.snapshot, changes=staged.all_changes)


def of_work_tree(repo: Repo) -> Scope:
    """All that differs from HEAD, staged or not."""
    staged = Staged(repo)
    tree = WorkTree(repo, index=staged.snapshot)
    changes = dict(staged.all_changes)
    committed = {path: _committed(staged, path) for path in tree.unstaged}
    # Git names a file whose times alone have changed, too.
    suspects = [entry for path, entry in tree.unstaged.items() if entry and committed[path]]
    hashed = {entry.path: entry for entry in tree.hashed(suspects)}
    for path, entry in tree.unstaged.items():
        before = committed[path]
        now = hashed.get(path, entry)
        changes.pop(path, None)
        if now is None and before:
            changes[path] = Change(path, "D", _GONE, "", before)
        elif entry and now not in before:
            changes[path] = Change(path, "M", entry.mode, "", before)
    return Scope(tree, changes=changes)


def _committed(staged: Staged, path: str) -> tuple[Entry, ...]:
    if path in staged.all_changes:
        return staged.all_changes[path].before
    entry = staged.snapshot.get(path)
    if entry:
        return (entry,)
    return ()
