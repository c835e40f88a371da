"""Following a folder as `git add -A` would stage it, in an index of our own."""

import os
import shutil
from collections.abc import Callable, Iterable
from contextlib import suppress

from guard.core.errors import GuardError
from guard.core.text import decode, encode
from guard.repo.changes import Change, parse_raw
from guard.repo.git import Repo
from guard.repo.listing import SUBMODULE, Entry
from guard.repo.runs.store import Store

_TRIES = 3  # git gives up on a file that shrinks or vanishes while it is read


class Tracker:
    """`tree` is what the folder held at the last look. Paths for which `skips` is true are never recorded."""

    def __init__(self, store: Store, root: str, name: str, skips: Callable[[str], object]) -> None:
        self.store = store
        self.root = root
        self.skips = skips
        self.index_file = store.index_file(name)
        self.git = store.git(root, self.index_file)
        self.tree = self.git.empty_tree
        self.tracked: frozenset[str] = frozenset()  # by the user's own index, when the run began
        self._is_behind = False  # whether the index has changed since `tree` was written
        discard_index(self.index_file)

    def start_from_users_index(self) -> None:
        """That index says which files are tracked although ignored, and spares reading those that are unchanged."""
        repo = self.store.repo
        users_index = repo.env.get("GIT_INDEX_FILE") or os.path.join(repo.git_dir, "index")
        with suppress(FileNotFoundError):
            shutil.copy2(users_index, self.index_file)  # with its time, by which git knows what it can trust
        tags = {line[2:]: line[0] for line in decode(self.git.run("ls-files", "-vz")).split("\0")[:-1]}
        self.tracked = frozenset(tags)
        # The user may have told git to look away from a file. A worker's edit to it still has to be seen.
        assumed = [path for path, tag in tags.items() if tag.islower()]
        skipped = [path for path, tag in tags.items() if tag in "Ss" and os.path.lexists(os.path.join(self.root, path))]
        update_index(self.git, assumed, "--no-assume-unchanged", "--stdin")
        update_index(self.git, skipped, "--no-skip-worktree", "--stdin")
        unmerged = [path for path, tag in tags.items() if tag in "Mm" and self.skips(path)]
        update_index(self.git, unmerged, "--force-remove", "--stdin")
        self._is_behind = True
        self.tree = self._record()
        self._is_behind = False

    def start_from(self, tree: str) -> None:
        """For a folder that held this tree some time ago."""
        self.git.run("read-tree", tree)
        self.tree = tree

    def check_out(self, tree: str) -> None:
        """Makes the folder hold this tree. Git refuses if that would overwrite a change since the last look."""
        self.git.run("read-tree", "-m", "-u", self.tree, tree)
        self.tree = tree

    def look(self) -> list[Change]:
        """What has changed since the last look."""
        tree = self._record()
        changes = self.store.changes(self.tree, tree)
        self.tree = tree
        self._is_behind = False
        return changes

    def _record(self) -> str:
        if not os.path.isdir(self.root):
            raise GuardError(f"{self.root} has been removed")
        for _ in range(_TRIES - 1):
            with suppress(GuardError):
                return self._add_all()
        return self._add_all()

    def _add_all(self) -> str:
        """`git add -A` itself cannot leave scratch out cheaply, and stops at a nested repository with no commit."""
        listing = self.git.start("ls-files", "-oz", "--exclude-standard")
        differences = self.git.start("diff-files", "-z", "-0", "--no-renames", "--ignore-submodules=dirty")
        entries = []
        paths = []
        for change in parse_raw(differences.output()):
            if change.is_deletion:
                entries.append(change.entry)
            else:
                paths.append(change.path)
        for path in decode(listing.output()).split("\0")[:-1]:
            if path.endswith("/"):  # a repository, whose commit replaces this stand-in if it has one
                entries.append(Entry(SUBMODULE, self.git.empty_tree, path.rstrip("/")))
            paths.append(path.rstrip("/"))
        entries = [entry for entry in entries if not self.skips(entry.path)]
        paths = [path for path in paths if not self.skips(path)]
        if entries or paths:
            self._is_behind = True
        if not self._is_behind:
            return self.tree
        set_entries(self.git, entries)
        update_index(self.git, paths, "--add", "--remove", "--replace", "--stdin")
        [tree] = self.git.words("write-tree", "--missing-ok")
        return tree


def discard_index(file: str) -> None:
    """With the lock that a killed git has left."""
    for path in (file, file + ".lock"):
        with suppress(FileNotFoundError):
            os.unlink(path)


def update_index(git: Repo, lines: list[str], *options: str) -> None:
    if lines:
        git.start("update-index", "-z", *options, piped=True).output(encode("\0".join(lines) + "\0"))


def set_entries(git: Repo, entries: Iterable[Entry]) -> None:
    """An entry whose mode is zero takes its path out of the index."""
    update_index(git, [f"{entry.mode} {entry.oid}\t{entry.path}" for entry in entries], "--index-info")
