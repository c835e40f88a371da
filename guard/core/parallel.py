"""Sharing a long list of pure work between processes."""

import os
import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

Item = TypeVar("Item")
Value = TypeVar("Value")

_LEAST_SHARE = 300  # items; fewer do not pay for a process
_MOST_PROCESSES = 4


def in_shares(work: Callable[[Sequence[Item]], list[Value]], items: Sequence[Item]) -> list[Value]:
    """`work(items)`, in no particular order. Only Linux forks safely, and a fresh process costs what it would save.

    A pool is not used because its workers outlive a parent that is killed. These end with their share.
    """
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1
    count = min(cores, _MOST_PROCESSES, len(items) // _LEAST_SHARE)
    if count < 2:
        return work(items)
    import multiprocessing

    context = multiprocessing.get_context("fork")

    def child(share: Sequence[Item], receiver: "Connection", sender: "Connection") -> None:
        receiver.close()
        try:
            sender.send(work(share))
        finally:
            os._exit(0)  # on any trouble the parent does this share itself, and reports it

    shares = []
    for first in range(1, count):
        receiver, sender = context.Pipe(duplex=False)
        context.Process(target=child, args=(items[first::count], receiver, sender), daemon=True).start()
        sender.close()
        shares.append((items[first::count], receiver))
    values = work(items[::count])
    for share, receiver in shares:
        with receiver:
            try:
                values += receiver.recv()
            except (EOFError, OSError):
                values += work(share)
    return values
