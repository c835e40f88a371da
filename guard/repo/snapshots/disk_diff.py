"""Having git compare the disk with its index."""

import re
from collections.abc import Sequence
from functools import cached_property

from guard.core.errors import GuardError
from guard.core.text import one_line, split_nul
from guard.repo.changes import parse_raw
from guard.repo.git import Call, Repo
from guard.repo.listing import EXECUTABLE, FILE, SUBMODULE, Entry
from guard.repo.snapshots import conversion
from guard.repo.snapshots.disk import entry_on_disk

DIFF_FILES = ("diff-files", "-z", "-0", "--no-renames", "--ignore-submodules=dirty", "--")
_DENIED = r"(?m)^(?!warning:).*: Permission denied$"
# Git also warns of a folder that is not there, if all the paths that it is given lie in it.
_NOT_ENTERED = r"(?m)could not open directory .*$(?<!: No such file or directory)(?<!: Not a directory)"

Unstaged = dict[str, Entry | None]  # by path, with None for what is gone


class DiskDiff:
    """Everywhere, or at least at the paths in `only`. `forced` paths count although git ignores them."""

    def __init__(self, repo: Repo, only: Sequence[str] = (), forced: Sequence[str] = ()) -> None:
        self.forced = set(forced)
        self._repo = repo
        self._only = only
        if len(only) > conversion.MAX_PATHSPECS or not all(only):
            self._only = ()
        self._started: list[Call] = []

    def start(self) -> None:
        """Otherwise git starts when it is asked."""
        self._started = [*self._others, self._differences]

    def is_running(self) -> bool:
        return any(call.is_running() for call in self._started)

    def unstaged(self, skips_unreadable: bool) -> Unstaged:
        """What may differ from git's index. Ask only once."""
        return self._edited_files(skips_unreadable) | self._untracked_files(skips_unreadable)

    @cached_property
    def _others(self) -> list[Call]:
        calls = [self._repo.start("ls-files", "-oz", "--exclude-standard", "--", *self._only)]
        calls += (
            self._repo.start("ls-files", "-oz", "--", *batch) for batch in conversion.batches(sorted(self.forced))
        )
        return calls

    @cached_property
    def _differences(self) -> Call:
        return self._compare(self._only)

    def _compare(self, paths: Sequence[str]) -> Call:
        return self._repo.start(*DIFF_FILES, *paths)

    def _edited_files(self, skips_unreadable: bool) -> Unstaged:
        code, out, err = self._differences.finish()
        # Git only warns about a file that it may not look at, and then takes it for unchanged.
        if code or (re.search(_DENIED, err) and not skips_unreadable):
            raise GuardError(f"git cannot compare the working tree: {one_line(err)}")
        return {change.path: change.after and change.after._replace(oid="") for change in parse_raw(out)}

    def _untracked_files(self, skips_unreadable: bool) -> Unstaged:
        found = {}
        for call in self._others:
            code, out, err = call.finish()
            # Git only warns about a folder that it cannot enter, and then lists nothing in it.
            if code or (re.search(_NOT_ENTERED, err) and not skips_unreadable):
                raise GuardError(f"git cannot list the working tree: {one_line(err)}")
            for path in split_nul(out):
                found[path.rstrip("/")] = self._untracked(path)
        return found

    def _untracked(self, path: str) -> Entry | None:
        if path.endswith("/"):  # another repository
            return Entry(SUBMODULE, "", path.rstrip("/"))
        entry = entry_on_disk(self._repo.root, path)
        if entry and entry.mode == EXECUTABLE and not self._trusts_modes:
            return entry._replace(mode=FILE)
        return entry

    @cached_property
    def _trusts_modes(self) -> bool:
        return self._repo.words("config", "--type=bool", "--default=true", "core.fileMode") == ["true"]
