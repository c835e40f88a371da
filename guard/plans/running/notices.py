"""Being told which files have changed, so that a run of thousands of tasks need not ask after each at every look."""

import ctypes
import os
import struct
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress

# inotify's MODIFY, ATTRIB, CLOSE_WRITE, MOVED_FROM, MOVED_TO, CREATE, DELETE, DELETE_SELF and MOVE_SELF
_EVENTS = 0x2 | 0x4 | 0x8 | 0x40 | 0x80 | 0x100 | 0x200 | 0x400 | 0x800
_HEADER = struct.Struct("iIII")  # the watch, the event, a cookie, and the length of the name that follows


class Notices:
    """Only Linux gives them."""

    def __init__(self, root: str, folders: Iterable[str]) -> None:
        self._folders: dict[int, str] = {}
        self._descriptor = -1
        if sys.platform == "linux":
            system = ctypes.CDLL(None)
            self._descriptor = system.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
            for folder in folders:
                watch = system.inotify_add_watch(self._descriptor, os.fsencode(os.path.join(root, folder)), _EVENTS)
                self._folders[watch] = folder
        self._is_complete = bool(self._folders) and -1 not in self._folders

    def take(self) -> set[str] | None:
        """The paths that may have changed since the last time. None if any may have."""
        if not self._is_complete:
            return None
        paths = set()
        for watch, name in self._events():
            if not name:  # the folder itself has gone or moved, or there were more events than the system keeps
                self._is_complete = False
                return None
            paths.add(f"{self._folders[watch]}/{name}")
        return paths

    def _events(self) -> Iterator[tuple[int, str]]:
        with suppress(BlockingIOError):
            while True:
                block = os.read(self._descriptor, 1 << 16)
                at = 0
                while at < len(block):
                    watch, _, _, length = _HEADER.unpack_from(block, at)
                    at += _HEADER.size + length
                    yield watch, os.fsdecode(block[at - length : at].rstrip(b"\0"))
