"""Telling without git whether a snapshot that is kept between keystrokes still describes the disk."""

import os
import time
from collections.abc import Collection, Iterable, Iterator, Mapping

from guard.core.paths import parents
from guard.repo.listing import Entry
from guard.repo.snapshots.snapshot import Snapshot
from guard.repo.snapshots.unsaved import Unsaved

_CLOCK_LAG = 20_000_000  # nanoseconds by which a file's time may trail the clock
_FEW = 50  # files in one answer that are worth a look at every keystroke
_SWEEP = 200  # files of the crowd that are looked at in one pause


class Watch:
    """Looks after the paths that checks have asked about. Make it before the snapshot is taken.

    Most paths are looked at before every check. Those of a long answer are the crowd, which is swept bit by bit.
    """

    def __init__(self, root: str) -> None:
        self._root = root
        self._since = time.time_ns() - _CLOCK_LAG
        self._times: dict[str, int] = {}
        self._crowd: set[str] = set()  # such as a skill's neighbours in a large library
        self._unswept: list[str] = []
        self.is_late = False  # whether a path has been found newer than the snapshot

    def add(self, path: str) -> None:
        """The folders above count too, since their times show what comes and goes in them."""
        if path not in self._times:
            for each in (path, *parents(path)):
                self.add_alone(each)

    def add_alone(self, path: str) -> None:
        if path not in self._times:
            self._times[path] = self._time(path)
            self._note(self._times[path])

    def add_all(self, entries: list[Entry]) -> None:
        for entry in entries:
            if len(entries) <= _FEW:
                self.add(entry.path)
            elif entry.path not in self._crowd:
                self._crowd.update((entry.path, *parents(entry.path)))

    def has_changed(self) -> bool:
        return self.is_late or any(self._time(path) != known for path, known in self._times.items())

    def sweep(self) -> None:
        """Looks at the next part of the crowd, so that an idle editor costs little however large that is."""
        if not self._unswept:
            self._unswept = list(self._crowd)
        for path in self._unswept[-_SWEEP:]:
            self._note(self._time(path))
        del self._unswept[-_SWEEP:]

    def _note(self, changed_at: int) -> None:
        """A time in the future tells nothing, and would call for a new snapshot again and again."""
        if self._since <= changed_at <= time.time_ns():
            self.is_late = True

    def _time(self, path: str) -> int:
        try:
            status = os.lstat(os.path.join(self._root, path))
        except (OSError, ValueError):
            return 0
        return max(status.st_mtime_ns, status.st_ctime_ns)


class Watched(Unsaved):
    """Tells the watch what it is asked about."""

    def __init__(self, tree: Snapshot, texts: Mapping[str, bytes], watch: Watch) -> None:
        super().__init__(tree, texts)
        self._watch = watch

    def get(self, path: str) -> Entry | None:
        self._watch.add(path)
        return super().get(path)

    def is_folder(self, path: str) -> bool:
        self._watch.add(path)
        return super().is_folder(path)

    def under(self, path: str) -> list[Entry]:
        self._watch.add(path)
        found = super().under(path)
        self._watch.add_all(found)
        return found

    def in_subfolders(self, folders: Collection[str], name: str) -> list[Entry]:
        found = super().in_subfolders(folders, name)
        for folder in folders:
            self._watch.add(folder)
        self._watch.add_all(found)
        return found

    def containing(self, *texts: str) -> list[Entry]:
        found = super().containing(*texts)
        self._watch.add_all(found)
        return found

    def read(self, entries: Iterable[Entry], limit: int) -> Iterator[tuple[Entry, bytes | None]]:
        wanted = list(entries)
        self._watch.add_all(wanted)
        return super().read(wanted, limit)
