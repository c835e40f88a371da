"""Sifting paths for scratch."""

import re
from collections.abc import Callable

from guard.config.context import Context
from guard.config.model import Config
from guard.repo.listing import LINK


def needles(config: Config) -> list[str]:
    """For each scratch root, lower-case ASCII that all of its spellings hold, to sift paths before the exact test."""
    return [max(re.split(r"[^ -~]", root.lower()), key=len) for root in config.all_scratch_roots]


def sieve(config: Config) -> Callable[[bytes], bool]:
    """A quick test of whether some bytes may hold the name of a scratch root."""
    sought = [needle.encode() for needle in needles(config)]

    def may_name_scratch(data: bytes) -> bool:
        lowered = data.lower()
        return any(needle in lowered for needle in sought)

    return may_name_scratch


def concerns(context: Context) -> bool:
    """Any change can bring, copy or cite scratch. Paths on disk concern it only by their names, or as links."""
    scope = context.scope
    if scope.changes is not None or scope.history or scope.is_whole:
        return True
    return bool(scope.containing(*needles(context.config))) or any(entry.mode == LINK for entry in scope.entries)
