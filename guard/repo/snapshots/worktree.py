"""Git's working tree as a snapshot."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from guard.core import startup
from guard.core.errors import GuardError
from guard.core.text import decode, one_line
from guard.repo.changes import parse_raw
from guard.repo.git import Repo
from guard.repo.listing import EXECUTABLE, FILE, LINK, SUBMODULE, Entry, Listing
from guard.repo.snapshots.disk import Folder, OnDisk
from guard.repo.snapshots.snapshot import Snapshot, is_within

_MAX_PATHSPECS = 100  # beyond this, git is quicker to look at everything, and Windows' command line is full


class WorkTree(OnDisk):
    """The working tree as `git add -A` would stage it. Git starts looking at once, and is awaited on first use.

    With `only`, files elsewhere are taken to be as `index` has them. `forced` paths count although git ignores them.
    """

    repo: Repo

    def __init__(
        self, repo: Repo, only: Sequence[str] = (), index: Snapshot | None = None, forced: Sequence[str] = ()
    ) -> None:
        if repo.bare:
            raise GuardError("there is no working tree here; check commits with --range")
        super().__init__(repo.root, repo)
        paths = ("--", *only) if len(only) <= _MAX_PATHSPECS and all(only) else ()
        self._others = [repo.start("ls-files", "-oz", "--exclude-standard", *paths)]
        self._forced = forced
        if forced:
            self._others.append(repo.start("ls-files", "-oz", "--", *forced))
        self._differences = repo.start("diff-files", "-z", "-0", "--no-renames", "--ignore-submodules=dirty", *paths)
        self._index = index or repo.start("ls-files", "-sz")

    @cached_property
    def index(self) -> Snapshot:
        return self._index if isinstance(self._index, Snapshot) else Snapshot(self.repo, self._index.output())

    @cached_property
    def unstaged(self) -> dict[str, Entry | None]:
        """What may differ from git's index, with None for what is gone."""
        found: dict[str, Entry | None] = {}
        for change in parse_raw(self._differences.output()):
            found[change.path] = None if change.is_deletion else Entry(change.mode, "", change.path)
        for call in self._others:
            code, out, err = call.finish()
            # Git only warns about a folder that it cannot enter, and then lists nothing in it.
            if code or ("could not open directory" in err and not self.skips_unreadable):
                raise GuardError(f"git cannot list the working tree: {one_line(err)}")
            for path in decode(out).split("\0")[:-1]:
                entry = Entry(SUBMODULE, "", path[:-1]) if path.endswith("/") else self._stat(path)
                if entry and entry.mode == EXECUTABLE and not self._trusts_modes:
                    entry = entry._replace(mode=FILE)
                found[path.rstrip("/")] = entry
        return found

    @cached_property
    def _trusts_modes(self) -> bool:
        return self.repo.words("config", "--type=bool", "--default=true", "core.fileMode") == ["true"]

    @cached_property
    def listing(self) -> Listing:
        return self.index.listing.patched(self.unstaged)

    def tracks(self, path: str) -> bool:
        return self.index.get(path) is not None

    def is_forced(self, path: str) -> bool:
        return any(is_within(path, each) for each in self._forced)

    ignores = is_forced

    def _hash(self, entries: list[Entry]) -> list[str]:
        """Files go through git, whose line-end settings and filters decide the id."""
        files = [entry for entry in entries if entry.is_file]
        lines = ('"' + re.sub(r'["\\\n\r]', lambda char: f"\\{ord(char[0]):03o}", file.path) + '"' for file in files)
        hashes = self.repo.words("hash-object", "--stdin-paths", lines=lines) if files else []
        oids = dict(zip(files, hashes, strict=True))
        changed = [file for file in files if (staged := self.index.get(file.path)) and staged.oid != oids[file]]
        as_is = {file: oid for file, oid in zip(changed, super()._hash(changed), strict=True) if oid != oids[file]}
        oids |= {file: as_is[file] for file in self._keeping_crlf(list(as_is))}
        for entry in entries:
            if entry.mode == SUBMODULE:
                inner = Repo.find(os.path.join(self.root, entry.path), foreign=True)
                oids[entry] = (inner and inner.head) or self.repo.empty_tree
            elif entry.mode == LINK:
                [oids[entry]] = super()._hash([entry])
        return [oids[entry] for entry in entries]

    def _keeping_crlf(self, files: list[Entry]) -> list[Entry]:
        """Where git guesses what is text, `git add` spares a file that is stored with CRLF. `hash-object` does not."""
        kept = set()
        for at in range(0, len(files), _MAX_PATHSPECS):
            told = self.repo.run(
                "ls-files", "--eol", "-z", "--", *(file.path for file in files[at : at + _MAX_PATHSPECS])
            )
            kept.update(
                re.findall(r"(?:^|\0)i/(?:crlf|mixed) +\S+ +attr/(?:text=auto[^\t]*| *)\t([^\0]*)", decode(told))
            )
        return [file for file in files if file.path in kept]


def look_ahead() -> None:
    """Sets git listing the current working tree, for the next `work_tree`. Any error will come again there."""
    with suppress(GuardError, OSError):
        if repo := Repo.find():
            startup.keep_started(repo.root, WorkTree(repo))


def work_tree(repo: Repo) -> WorkTree:
    return startup.take_started(repo.root) or WorkTree(repo)


def on_disk(repo: Repo | None) -> OnDisk:
    """The repository's working tree or, outside git, the current folder."""
    return work_tree(repo) if repo else Folder(os.getcwd())
