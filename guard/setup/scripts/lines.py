"""The lines that guard puts in a hook script.

Each is a whole statement, so lines that someone adds around them can stay where they are. Each ends in a comment,
which marks it as guard's and makes a carriage return after it harmless.
"""

import os
import re
import shlex
import sys
from typing import NamedTuple

import guard
from guard.core.stages import CHECK_HOOKS, REINDEX_HOOKS
from guard.core.text import ended
from guard.setup.earlier import KEPT
from guard.setup.once import STARTED_BY

SHEBANG = "#!/usr/bin/env sh"  # on Windows, pre-commit cannot start `#!/bin/sh`
MARK = "# Written by guard. Lines that you add are kept."
AFTER_COMMIT = "post-commit"  # a stage only under a manager that hides unstaged edits from the commit hook

_TAG = "  # guard"
_SAVE_REFS = (
    'guard_refs=$(mktemp) && cat >"$guard_refs" && exec <"$guard_refs" 9<"$guard_refs" && rm "$guard_refs" || exit'
    f"{_TAG}: lets the lines below read git's list of refs too"
)
# With -c or -m, Python would otherwise import a `guard` or `yaml` folder of the repository that is being checked.
_START = "import sys; sys.path[:] = filter(None, sys.path); from guard.__main__ import run; run()"
_FUNCTION = (
    "guard() {{ if [ -x {python} ] && [ -d {package} ]; then {python} -c '{start}' \"$@\"; "
    "elif command guard --version 2>/dev/null | grep -q '^guard '; then command guard \"$@\"; "
    "else echo \"guard: not found where it was installed or on PATH, so {lost}. Install it, then run 'guard init'.\" "
    ">&2; return 127; fi; }}"
)
_PINNED = r"(?m)^guard\(\) \{ if \[ -x (.+?) \] && \[ -d (.+?) \]; then [^\r\n]*"
_SHELL = r"#! *\S*/(env +(-S +)?)?(ba|da|k|z|a)?sh\b"
# What has to stay above guard's lines. husky 8's line starts the script again from the top.
_PREAMBLE = rf"(#!.*\n)?({re.escape(MARK)}\r?\n)?(([ \t\r]*(#.*)?\n)*\. .*husky\.sh.*\n)?"


class Pin(NamedTuple):
    """Where guard was when it wrote a hook for this machine alone."""

    python: str
    package: str


def function(stage: str) -> str:
    """Makes `guard` mean this installation, so that the hook works where PATH lacks it, as in many editors."""
    lost = "nothing was checked"
    if stage not in CHECK_HOOKS:
        lost = "the skill index was not updated"
    python = shlex.quote(sys.executable.replace(os.sep, "/"))
    package = shlex.quote(os.path.dirname(guard.__file__).replace(os.sep, "/"))
    return _FUNCTION.format(python=python, package=package, start=_START, lost=lost)


def pin_in(script: str) -> Pin | None:
    found = re.search(_PINNED, script)
    if not found:
        return None
    return Pin("".join(shlex.split(found[1])), "".join(shlex.split(found[2])))


def for_stage(stage: str, chained: bool = False) -> list[str]:
    """`chained` adds the line that starts the hook which was there before."""
    earlier = []
    if chained:
        earlier.append(
            f'earlier="$(dirname "$0")/{stage}{KEPT}"; guard hook earlier "$earlier" "$@" '
            f'|| {{ [ $? = 127 ] && "$earlier" "$@"; }} || exit{_TAG}: runs the hook that was here before'
        )
    if stage == "pre-push":  # guard goes first, since git-lfs uploads in this hook
        return [_SAVE_REFS, f'{STARTED_BY}=$PPID guard hook pre-push "$@" <&9 || exit{_TAG}', *earlier]
    if stage == AFTER_COMMIT:  # without unstaged edits, the commit hook has indexed what is on disk
        return [f"git diff-files --quiet || guard hook {stage} || true{_TAG}", *earlier]
    if stage in REINDEX_HOOKS:
        return [f"guard hook {stage} || true{_TAG}", *earlier]
    return [*earlier, f"guard hook {stage} || exit{_TAG}"]  # guard goes last, to see what a formatter has staged


def inserted(script: str, stage: str, chained: bool) -> str:
    """The script with guard's lines at the top. At the bottom they could be cut off, or hide another's failure."""
    known = for_stage(stage, chained=True)
    kept = [line for line in script.splitlines(keepends=True) if line.rstrip("\r\n") not in known]
    return _at_top("".join(kept), for_stage(stage, chained))


def with_function(script: str, stage: str, pinned: bool) -> str:
    """The script with today's `guard` function at its top or, unless `pinned`, with none."""
    script = without_function(script)
    if pinned:
        return _at_top(script, [function(stage) + _TAG])
    return script


def without_function(script: str) -> str:
    return re.sub(_PINNED + r"\r?\n?", "", script)


def _at_top(script: str, lines: list[str]) -> str:
    newline = "\n"
    if "\r\n" in script:
        newline = "\r\n"
    script = ended(script, newline)
    preamble = re.match(_PREAMBLE, script)
    assert preamble  # every part of it is optional
    return preamble[0] + "".join(line + newline for line in lines) + script[preamble.end() :]


def removed(script: str, keep_earlier: bool = False) -> str:
    """The script without guard's lines. The one that starts an earlier hook may stay."""
    kept = []
    for line in script.splitlines(keepends=True):
        is_ours = re.match(rf"[^#].*{_TAG}(:.*)?$", line.rstrip("\r\n"))
        starts_earlier = line.startswith(("earlier=", "guard() "))
        if not is_ours or (keep_earlier and starts_earlier):
            kept.append(line)
    return "".join(kept)


def is_shell(script: str) -> bool:
    """Git gives a file without `#!` to the shell, unless it is a compiled program."""
    if script.startswith("#!"):
        return bool(re.match(_SHELL, script))
    return "\0" not in script


def uploads(script: str) -> bool:
    return bool(re.search(r"(?m)^[^#\n]*\bgit[ -]lfs pre-push", script))


def has_errexit(script: str) -> bool:
    return bool(re.match(r"#!.* -[a-z]*e", script))
