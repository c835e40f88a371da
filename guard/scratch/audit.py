"""Every scratch path in the history of any ref. Nothing is rewritten."""

from typing import NamedTuple

from guard.config.loader import Loader
from guard.config.model import NAME, Config
from guard.config.roots import with_local_roots, with_roots
from guard.core.text import shell_word
from guard.repo.git import Repo
from guard.repo.history.archive import Archive
from guard.repo.snapshots.disk_diff import DiskDiff
from guard.repo.snapshots.snapshot import Snapshot
from guard.repo.snapshots.worktree import WorkTree
from guard.scratch.branches import newer_roots
from guard.scratch.find import sieve


class Leak(NamedTuple):
    path: str
    commit: str
    author: str
    date: str
    on_remote: bool | None  # None where tracking refs cannot tell
    ref: str


class Audit(NamedTuple):
    leaks: list[Leak]
    steps: list[str]  # that remove them all


def audit_of(repo: Repo, loader: Loader) -> Audit:
    snapshot = _checked_out(repo)
    config = with_local_roots(loader.load(snapshot), loader, snapshot)
    checked_out = list(filter(None, [repo.head]))
    config = with_roots(config, newer_roots(repo, loader, config, checked_out))
    leaks = _leaks(repo, config)
    return Audit(leaks, _steps(leaks, config))


def _checked_out(repo: Repo) -> Snapshot:
    if repo.bare:
        return Snapshot.of_commit(repo, repo.head or repo.empty_tree)
    return WorkTree(repo, DiskDiff(repo, [NAME]))


def _leaks(repo: Repo, config: Config) -> list[Leak]:
    archive = Archive(repo)
    changes = (*archive.brought(sieve(config)), *archive.tagged_trees())
    found = [change for change in changes if config.scratch_root(change.path)]
    origins = archive.origins({change.commit for change in found})
    return [Leak(change.path, change.commit, **origins[change.commit]._asdict()) for change in found]


def _steps(leaks: list[Leak], config: Config) -> list[str]:
    if not leaks:
        return []
    roots = sorted({config.scratch_root(leak.path) or leak.path for leak in leaks})
    rewrite = "git filter-repo --invert-paths " + " ".join(f"--path {shell_word(root)}" for root in roots)
    is_published = any(leak.on_remote is not False for leak in leaks)
    todo = []
    if is_published:
        todo.append("Treat the files that a remote has as read by others, and rotate any secret in them.")
    if any(leak.ref.startswith(("original/", "stash")) for leak in leaks):
        todo.append("Where only a backup or a stash holds it, such as `original/...`, deleting that ref is enough.")
    todo.append("Copy the scratch that you still need out of the repository: rewriting removes it from disk too.")
    if is_published:
        todo.append("Install git-filter-repo, and work in a fresh `git clone --mirror` of the remote.")
        todo.append(f"Run `{rewrite}`.")
        todo.append("Force-push every branch and tag, and have everyone clone again.")
    else:
        todo.append("Install git-filter-repo, and back up the repository.")
        todo.append(f"Run `{rewrite} --force`.")
    todo.append("Run `guard init --gitignore`, so that it does not happen again.")
    return todo
