"""The tricks that shorten a run. Each saves 5% or more of some command; docs/performance.md has the figures.

Others are part of the design and live with it: git's listing is searched as bytes, and the config is cached.
"""

import gc
import os
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from importlib import import_module
from typing import Any, NoReturn

# What can be started for a command before it asks.
REPO = "repo"
WORK_TREE = "work tree"
INDEX = "index"

_started: dict[tuple[str, str], Any] = {}


def collect_rarely() -> None:
    """Imports and parsing make many objects and hardly a cycle, so the collector's usual rounds find nothing."""
    gc.set_threshold(200_000)


def exit_at_once(code: int) -> NoReturn:
    """Skips Python's teardown, so every file has to be written and closed by now."""
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    os._exit(code)


def likely_needed(argv: list[str]) -> str | None:
    """What git can read in the time that click takes to import. A wrong guess only costs a little time."""
    if any(word.startswith(("--staged", "--range", "--db", "--help")) for word in argv):
        return None
    if argv[:1] == ["check"]:
        names_a_path = any(os.path.lexists(word) and word != "." for word in argv[1:])
        return INDEX if names_a_path else WORK_TREE
    if argv[:1] == ["skills"] and argv[1:2] in (["index"], ["status"], ["lock"], ["sync"]):
        return WORK_TREE
    return None


def keep_started(kind: str, folder: str, found: object) -> None:
    """For the command that is about to ask for it."""
    _started[kind, folder] = found


def take_started(kind: str, folder: str) -> Any:
    """Only its first user gets it, since files may change later."""
    return _started.pop((kind, folder), None)


def import_while(is_waiting: Callable[[], bool], modules: Iterable[str]) -> None:
    """Uses the time in which git works for what is needed next."""
    for name in modules:
        if is_waiting():
            import_module(name)
