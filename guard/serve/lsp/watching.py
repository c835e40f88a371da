"""Telling without git whether a snapshot that is kept between keystrokes still describes the disk."""

import os
import time
from collections.abc import Iterable, Iterator, Mapping

from guard.core.paths import parents
from guard.repo.listing import Entry
from guard.repo.snapshots.snapshot import Snapshot
from guard.repo.snapshots.unsaved import Unsaved

_CLOCK_LAG = 20_000_000  # nanoseconds by which a file's time may trail the clock
_MOST_READ = 50  # files at once. A library's worth of neighbours is watched only through its folder


class Watch:
    """When each path last changed that a check has asked about. Make it before the snapshot is taken."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._since = time.time_ns() - _CLOCK_LAG
        self._times: dict[str, int] = {}
        self.is_late = False  # whether a path had changed before it was first asked about

    def add(self, path: str) -> None:
        """The folders above count too, since their times show what comes and goes in them."""
        if path not in self._times:
            for each in (path, *parents(path)):
                self.add_file(each)

    def add_file(self, path: str) -> None:
        if path in self._times:
            return
        self._times[path] = self._time(path)
        if self._since <= self._times[path] <= time.time_ns():
            self.is_late = True

    def has_changed(self) -> bool:
        return self.is_late or any(self._time(path) != known for path, known in self._times.items())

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
        return super().under(path)

    def ending_below(self, folder: str, suffix: str) -> list[Entry]:
        self._watch.add(folder)
        return super().ending_below(folder, suffix)

    def read(self, entries: Iterable[Entry], limit: int) -> Iterator[tuple[Entry, bytes | None]]:
        wanted = list(entries)
        if len(wanted) <= _MOST_READ:
            for entry in wanted:
                self._watch.add(entry.path)
        return super().read(wanted, limit)
