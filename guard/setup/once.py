"""One check for one push, although up to three hooks may call guard for it.

They run in a fixed order: the hook in git's config, the hook file, and a runner behind that. Git goes on after a
refusal, so the file has to refuse as well, or git-lfs would upload. Each leaves its verdict for those after it. None
takes a verdict from its own place in the order, and a verdict holds only while the process that started its hook is
alive, so that no push goes by what another has left.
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
STARTED_BY = "GUARD_PUSH"  # set by guard's lines to the id of the process that started the hook: git, or a runner

_CONFIG, _FILE, _RUNNER = range(3)
_FRESH = 600  # seconds, since the id of a process is used again


class _Verdict(NamedTuple):
    place: int
    code: int
    process: int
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
        code = earlier.code
        if code:
            warn("this push is refused, for the reasons above")
    else:
        with suppress(OSError):
            os.unlink(path)
        code = check()
    process = os.environ.get(STARTED_BY, "")
    if place != _RUNNER and process.isdecimal() and set(NAMES) <= set(options.only):
        _write(path, _Verdict(place, code, int(process), question, list(tips)))
    return code


def _place(under_runner: bool) -> int:
    if under_runner:
        return _RUNNER
    if os.environ.get(FROM_CONFIG):
        return _CONFIG
    return _FILE


def _digest(text: str) -> str:
    return hashlib.sha256(encode(text)).hexdigest()


def _read(path: str) -> _Verdict | None:
    if os.name == "nt":
        return None  # the shell there cannot name git's process, so each hook checks for itself
    try:
        if abs(time.time() - os.path.getmtime(path)) > _FRESH:
            return None
        with open(path, encoding="utf-8") as file:
            place, code, process, question, *tips = file.read().splitlines()
        os.kill(int(process), 0)  # sends nothing, and fails if the process has ended
        return _Verdict(int(place), int(code), int(process), question, tips)
    except (OSError, ValueError):
        return None


def _write(path: str, verdict: _Verdict) -> None:
    rows = [str(verdict.place), str(verdict.code), str(verdict.process), verdict.question, *verdict.tips]
    with suppress(OSError):  # the next hook then checks for itself
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "w", encoding="utf-8") as file:  # half a record answers no question, so it need not be atomic
            file.write("\n".join(rows))
