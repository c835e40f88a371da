"""Every scratch path in the history of any ref. Nothing is rewritten."""

from typing import NamedTuple

from guard.config.model import Config
from guard.core.text import shell_word
from guard.repo.git import Repo
from guard.repo.history.archive import Archive


class Leak(NamedTuple):
    path: str
    commit: str
    author: str
    date: str
    on_remote: bool | None
    ref: str


def audit(repo: Repo, config: Config) -> list[Leak]:
    archive = Archive(repo)
    found = [change for change in (*archive.brought(), *archive.tagged_trees()) if config.scratch_root(change.path)]
    commits = archive.describe({change.commit for change in found})
    refs = archive.names(list(commits))
    return [Leak(change.path, change.commit, *commits[change.commit], refs[change.commit]) for change in found]


def steps(leaks: list[Leak], config: Config) -> list[str]:
    roots = sorted({config.scratch_root(leak.path) or leak.path for leak in leaks})
    paths = " ".join(f"--path {shell_word(root)}" for root in roots)
    published = any(leak.on_remote is not False for leak in leaks)
    todo = [
        "Treat the files that a remote has as read by others, and rotate any secret in them." * published,
        "Where only a backup or a stash holds it, such as `original/...`, deleting that ref is enough."
        * any(leak.ref.startswith(("original/", "stash")) for leak in leaks),
        "Copy the scratch that you still need out of the repository: rewriting removes it from disk too.",
        "Install git-filter-repo, and work in a fresh `git clone --mirror` of the remote." if published else
        "Install git-filter-repo, and back up the repository.",
        f"Run `git filter-repo --invert-paths {paths}{'' if published else ' --force'}`.",
        "Force-push every branch and tag, and have everyone clone again." * published,
        "Run `guard init --gitignore`, so that it does not happen again.",
    ]  # fmt: skip
    return list(filter(None, todo))
