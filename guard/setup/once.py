"""One check for one push, although up to three hooks may call guard for it.

They run in a fixed order: the hook in git's config, the hook file, and a runner behind that. Git goes on after a
refusal, so the file has to refuse as well, or git-lfs would upload. Each leaves its verdict for those after it. None
takes a verdict from its own place in the order, so a push that is repeated is checked again.
"""

import hashlib
import os
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from guard import __version__
from guard.core.console import warn
from guard.core.text import encode
from guard.engine.guards import NAMES
from guard.engine.options import Options
from guard.repo.git import Repo

FROM_CONFIG = "GUARD_CONFIG_HOOK"  # set by the hook in git's config

_CONFIG, _FILE, _RUNNER = range(3)
_FRESH = 600  # seconds; other hooks may run in between


class _Verdict(NamedTuple):
    place: int
    code: int
    question: str
    tips: list[str]


def once(
    repo: Repo, options: Options, url: str, tips: Sequence[str], check: Callable[[], int], under_runner: bool = False
) -> int:
    """The exit code of `check`, which is not called if an earlier hook has checked these commits for this remote."""
    path = os.path.join(repo.git_dir, "guard", "last-push")
    place = _place(under_runner)
    # Only the URL's hash is stored, since it may hold a password.
    question = ascii((__version__, _digest(url), options.strict, options.loader.file))
    earlier = _read(path)
    if earlier and earlier.place < place and earlier.question == question and set(tips) <= set(earlier.tips):
        verdict = earlier._replace(place=place)
        if verdict.code:
            warn("this push is refused, for the reasons above")
    else:
        with suppress(OSError):
            os.unlink(path)
        verdict = _Verdict(place, check(), question, list(tips))
    if place != _RUNNER and set(NAMES) <= set(options.only):
        _write(path, verdict)
    return verdict.code


def _place(under_runner: bool) -> int:
    if under_runner:
        return _RUNNER
    if os.environ.get(FROM_CONFIG):
        return _CONFIG
    return _FILE


def _digest(text: str) -> str:
    return hashlib.sha256(encode(text)).hexdigest()


def _read(path: str) -> _Verdict | None:
    try:
        if abs(time.time() - os.path.getmtime(path)) > _FRESH:
            return None
        with open(path, encoding="utf-8") as file:
            place, code, question, *tips = file.read().splitlines()
        return _Verdict(int(place), int(code), question, tips)
    except (OSError, ValueError):
        return None


def _write(path: str, verdict: _Verdict) -> None:
    rows = [str(verdict.place), str(verdict.code), verdict.question, *verdict.tips]
    with suppress(OSError):  # the next hook then checks for itself
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "w", encoding="utf-8") as file:  # half a record answers no question, so it need not be atomic
            file.write("\n".join(rows))
