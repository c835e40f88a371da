"""Sharing a long list of pure work between processes."""

import os
import sys
from collections.abc import Callable, Sequence
from typing import TypeVar

Item = TypeVar("Item")
Value = TypeVar("Value")

_LEAST_SHARE = 20  # items; fewer do not pay for a process
_MOST_PROCESSES = 4


def in_shares(work: Callable[[Sequence[Item]], list[Value]], items: Sequence[Item]) -> list[Value]:
    """`work(items)`, in no particular order."""
    count = min(_usable_cores(), _MOST_PROCESSES, len(items) // _LEAST_SHARE)
    if count < 2:
        return work(items)
    from guard.core.children import Child  # pickle, which only a long list pays for

    own, *others = [items[first::count] for first in range(count)]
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
