"""Sharing a long list of pure work between processes."""

import os
import sys
from collections.abc import Callable, Sequence
from typing import TypeVar

Item = TypeVar("Item")
Value = TypeVar("Value")

_MOST_PROCESSES = 4

_is_sharing = False


def in_shares(work: Callable[[Sequence[Item]], list[Value]], items: Sequence[Item], least: int = 20) -> list[Value]:
    """`work(items)`, in no particular order. Fewer than `least` items do not pay for a process."""
    global _is_sharing
    count = min(_usable_cores(), _MOST_PROCESSES, len(items) // least)
    if count < 2 or _is_sharing:  # within a share, the other cores are taken
        return work(items)
    _is_sharing = True
    try:
        return _in_processes(work, [items[first::count] for first in range(count)])
    finally:
        _is_sharing = False


def _in_processes(work: Callable[[Sequence[Item]], list[Value]], shares: list[Sequence[Item]]) -> list[Value]:
    from guard.core.children import Child  # pickle, which only a long list pays for

    own, *others = shares
    children = [Child(work, share) for share in others]
    values = work(own)
    for child in children:
        values += child.values()
    return values


def _usable_cores() -> int:
    """Only Linux forks safely, and a fresh process costs what it would save."""
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return 1
