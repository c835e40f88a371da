"""Following a folder as `git add -A` would stage it, in an index of our own."""

import os
import shutil
from collections.abc import Callable, Iterable
from contextlib import suppress

from guard.core.errors import GuardError
from guard.core.paths import parents
from guard.core.text import decode, encode, split_nul
from guard.repo.changes import Change, parse_raw
from guard.repo.git import Repo
from guard.repo.listing import SUBMODULE, Entry
from guard.repo.runs.ignoring import ignored_now
from guard.repo.runs.store import Store
from guard.repo.runs.submodules import Submodules, staged

_TRIES = 3  # git gives up on a file that shrinks or vanishes while it is read


class Tracker:
    """`tree` is what the folder held at the last look. Paths for which `skips` is true are never recorded.

    `users_git` is git as a user or a worker has it in that folder, with the index that they stage in.
    """

    def __init__(self, store: Store, users_git: Repo, root: str, name: str, skips: Callable[[str], object]) -> None:
        self.store = store
        self.root = root
        self.skips = skips
        self.index_file = store.index_file(name)
        self.git = store.git(root, self.index_file)
        self.tree = self.git.empty_tree
        self.tracked: frozenset[str] = frozenset()  # by the user's own index, when the run began
        self.uncovered: set[str] = set()  # files that the last look found new only because they are ignored no more
        self._ignored: set[str] = set()
        self._submodules = Submodules(store, root)
        self._users_git = users_git
        place = decode(users_git.run("rev-parse", "--git-path", "index")).removesuffix("\n")
        self._users_index = os.path.join(users_git.root, place)
        self._users_index_version: object = None
        self._is_behind = False  # whether the index has changed since `tree` was written
        discard_index(self.index_file)

    def start_from_users_index(self) -> None:
        """That index says which files are tracked although ignored, and spares reading those that are unchanged."""
        self._users_index_version = _version(self._users_index)
        with suppress(FileNotFoundError):
            shutil.copy2(self._users_index, self.index_file)  # with its time, by which git knows what it can trust
        tags = {line[2:]: line[0] for line in split_nul(self.git.run("ls-files", "-vz"))}
        # The user may have told git to look away from a file. A worker's edit to it still has to be seen.
        assumed = [path for path, tag in tags.items() if tag.islower()]
        skipped = [path for path, tag in tags.items() if tag in "Ss" and os.path.lexists(os.path.join(self.root, path))]
        update_index(self.git, assumed, "--no-assume-unchanged", "--stdin")
        update_index(self.git, skipped, "--no-skip-worktree", "--stdin")
        unmerged = [path for path, tag in tags.items() if tag in "Mm" and self.skips(path)]
        update_index(self.git, unmerged, "--force-remove", "--stdin")
        inner = list(self._submodules.open(staged(self.git)))
        set_entries(self.git, inner)
        self.tracked = frozenset(tags).union(entry.path for entry in inner)
        self._is_behind = True
        self.tree = self._record()
        self._is_behind = False
        self._ignored = ignored_now(self.git)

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
        self._note_uncovered(change.path for change in changes if not change.before)
        return changes + self._submodules.look()

    def contents(self, paths: Iterable[str]) -> dict[str, str]:
        """For each path, a text that differs whenever its mode or its content does."""
        found = dict.fromkeys(paths, "absent")
        if found:
            for entry in (*staged(self.git), *self._submodules.commits.values()):
                if entry.path in found:
                    found[entry.path] = f"{entry.mode} {entry.oid}"
        return found

    def _note_uncovered(self, new_paths: Iterable[str]) -> None:
        covers = {path: self._ignored.intersection((path, *parents(path))) for path in new_paths}
        self.uncovered = {path for path, cover in covers.items() if cover}
        self._ignored.difference_update(*covers.values())

    def _record(self) -> str:
        if not os.path.isdir(self.root):
            raise GuardError(f"{self.root} has been removed")
        for _ in range(_TRIES - 1):
            with suppress(GuardError):
                return self._add_all()
        return self._add_all()

    def _add_all(self) -> str:
        """`git add -A` itself cannot leave scratch out cheaply, and stops at a nested repository with no commit."""
        version = _version(self._users_index)
        listing = self.git.start("ls-files", "-oz", *self.store.ignore_options)
        differences = self.git.start("diff-files", "-z", "-0", "--no-renames", "--ignore-submodules=dirty")
        entries = []
        paths = []
        if version != self._users_index_version:
            paths += self._added_by_force()
        for change in parse_raw(differences.output()):
            if change.is_deletion:
                entries.append(change.entry)
            else:
                paths.append(change.path)
        for path in split_nul(listing.output()):
            if path.endswith("/"):  # a repository, whose commit replaces this stand-in if it has one
                entries.append(Entry(SUBMODULE, self.git.empty_tree, path.rstrip("/")))
            paths.append(path.rstrip("/"))
        entries = [entry for entry in entries if not self.skips(entry.path)]
        paths = [path for path in paths if not self.skips(path)]
        if entries or paths:
            self._is_behind = True
        tree = self.tree
        if self._is_behind:
            set_entries(self.git, entries)
            update_index(self.git, paths, "--add", "--remove", "--replace", "--stdin")
            tree = write_tree(self.git)
        self._users_index_version = version
        return tree

    def _added_by_force(self) -> list[str]:
        """Once `git add -f` has put an ignored file in the index, `git add -A` stages it too."""
        listed = split_nul(self._users_git.run("ls-files", "-ciz", *self.store.ignore_options))
        return [path for path in listed if path not in self.tracked and os.path.lexists(os.path.join(self.root, path))]


def _version(file: str) -> object:
    """Git never rewrites an index in place."""
    try:
        found = os.stat(file)
    except FileNotFoundError:
        return None
    return found.st_ino, found.st_size, found.st_mtime_ns


def write_tree(git: Repo) -> str:
    [tree] = git.words("write-tree", "--missing-ok")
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
