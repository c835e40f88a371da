"""Worktrees that hold the working tree as it is, uncommitted work included."""

import copy
import os
import shutil
import stat
from contextlib import suppress

from guard.repo.git import LOCATIONS, Repo
from guard.repo.runs.store import Store
from guard.repo.runs.tracker import Tracker


class Worktrees:
    """Those of one run, in `folder`. Their names end in `tag`, by which git's record of each is found after a kill."""

    def __init__(self, store: Store, folder: str, tag: str) -> None:
        self._store = store
        self._folder = folder
        self._ending = f".{tag}"
        self._records = os.path.join(store.repo.common_dir, "worktrees")

    def path(self, name: str) -> str:
        return os.path.join(self._folder, name + self._ending)

    def add(self, name: str, source: Tracker) -> Tracker:
        """No commit or branch is made: what is uncommitted in `source` is uncommitted there."""
        root = self.path(name)
        os.makedirs(root)
        git = self._git_in(root)
        head = self._store.repo.commit("HEAD")
        if head:
            git.run(f"--git-dir={git.git_dir}", "worktree", "add", "--detach", "--no-checkout", root, head)
            git.run("read-tree", head)
        else:  # without a repository of its own, a worker's git would reach the one above
            git.run("init", "--quiet", "--template=", root)
        tracker = self._tracker(name, source)
        tracker.check_out(source.tree)
        return tracker

    def reopen(self, name: str, tree: str, source: Tracker) -> Tracker:
        """One that a killed run left, and that was made from this tree."""
        tracker = self._tracker(name, source)
        tracker.start_from(tree)
        return tracker

    def _tracker(self, name: str, source: Tracker) -> Tracker:
        root = self.path(name)
        tracker = Tracker(self._store, self._git_in(root), root, name, source.skips)
        tracker.tracked = source.tracked
        return tracker

    def _git_in(self, root: str) -> Repo:
        git = copy.copy(self._store.repo)
        git.root = root
        git.env = {key: value for key, value in git.env.items() if key not in LOCATIONS}
        return git

    def set_aside(self, name: str, destination: str) -> None:
        """Keeps the files, as a plain folder."""
        os.rename(self.path(name), destination)
        with suppress(OSError):
            os.unlink(os.path.join(destination, ".git"))

    def remove(self, name: str) -> None:
        """`git worktree remove` refuses a damaged one, and `git worktree prune` would take the user's too."""
        remove_folder(self.path(name))
        remove_folder(os.path.join(self._records, name + self._ending))
        with suppress(OSError):
            os.unlink(self._store.index_file(name))

    def remove_all(self) -> None:
        remove_folder(self._folder)
        with suppress(OSError):
            for record in os.listdir(self._records):
                if self._ending in record:
                    remove_folder(os.path.join(self._records, record))
            os.rmdir(self._records)


def remove_folder(path: str) -> None:
    """Also where parts of it are read-only, as git's objects and some tools' caches are."""
    shutil.rmtree(path, ignore_errors=True)
    if os.path.islink(path):
        return
    for folder, folders, files in os.walk(path):
        for name in (".", *folders, *files):
            inner = os.path.join(folder, name)
            if not os.path.islink(inner):
                with suppress(OSError):
                    os.chmod(inner, stat.S_IRWXU)
    shutil.rmtree(path, ignore_errors=True)
