"""Sifting paths for scratch."""

import re

from guard.config.context import Context
from guard.config.model import Config


def needles(config: Config) -> list[str]:
    """For each scratch root, lower-case ASCII that all of its spellings hold, to sift paths before the exact test."""
    return [max(re.split(r"[^ -~]", root.lower()), key=len) for root in config.all_scratch_roots]


def may_name_scratch(data: bytes, sought: list[str]) -> bool:
    lowered = data.lower()
    return any(needle.encode() in lowered for needle in sought)


def concerns(context: Context) -> bool:
    """Any scope can hold scratch, and looking for it needs no parser."""
    return True
