"""Finding and stopping what a call has started, wherever it has gone.

A process is found by a variable in its environment, the mark, or through a parent that is found. Windows needs none of
this, since a job object holds a call's processes there.
"""

import os
import signal
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

GRACE = 2  # seconds between asking a process to stop and killing it
_PATIENCE = 10  # seconds after which a process counts as one that we may not kill


class Process(NamedTuple):
    pid: int
    parent: int
    group: int
    environment: bytes


def stop(mark: str, group: int | None = None) -> bool:
    """Stops every other process that has the mark or is in the group, with all below it. False if one remains."""
    if sys.platform == "win32":
        return True
    began = time.monotonic()
    asked: set[int] = set()
    while True:
        found = _find(os.fsencode(mark), group, asked)
        waited = time.monotonic() - began
        if not found or waited > _PATIENCE:
            return not found
        for pid in found:
            with suppress(ProcessLookupError, PermissionError):
                if waited > GRACE:
                    os.kill(pid, signal.SIGKILL)
                elif pid not in asked:
                    os.kill(pid, signal.SIGTERM)
        asked = set(found)
        time.sleep(0.02)


def _find(mark: bytes, group: int | None, known: set[int]) -> list[int]:
    """Parents come first, since a shell whose child is stopped before it goes on to its next command."""
    processes = list(from_proc() if sys.platform == "linux" else from_ps())
    alive = {process.pid for process in processes}
    children = defaultdict(list)
    for process in processes:
        children[process.parent].append(process)
    todo = [process for process in processes if process.parent not in alive or process.parent == process.pid]
    found: dict[int, None] = {}
    while todo:
        process = todo.pop()
        todo += children.pop(process.pid, ())
        if process.parent in found or process.pid in known or process.group == group or mark in process.environment:
            found[process.pid] = None
    return [pid for pid in found if pid != os.getpid()]


def from_proc() -> Iterator[Process]:
    for pid in filter(str.isdigit, os.listdir("/proc")):
        _, _, after_name = _read(f"/proc/{pid}/stat").rpartition(b")")
        if after_name:
            state, parent, group, *_ = after_name.split()
            if state != b"Z":
                yield Process(int(pid), int(parent), int(group), _read(f"/proc/{pid}/environ"))


def _read(path: str) -> bytes:
    """Nothing, for a process that has ended or is another user's."""
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError:
        return b""


def from_ps() -> Iterator[Process]:
    command = ["/bin/ps", "axeww", "-o", "pid=,ppid=,pgid=,state=,command="]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as ps:
        listing, _ = ps.communicate()
    for line in listing.splitlines():
        pid, parent, group, state, *_ = line.split(None, 4)
        if int(pid) != ps.pid and not state.startswith(b"Z"):
            yield Process(int(pid), int(parent), int(group), line)
