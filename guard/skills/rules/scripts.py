"""Rules about scripts that a skill runs directly, with no interpreter before them."""

import os
from collections import defaultdict
from collections.abc import Iterator

from guard.core.paths import join
from guard.core.rule import WARNING, Problem, Rule
from guard.core.text import quoted, shell_word
from guard.repo.listing import EXECUTABLE, Entry
from guard.repo.scope import Scope
from guard.repo.snapshots.snapshot import Snapshot
from guard.skills.facts import Skill
from guard.skills.memo import Memo, Reading
from guard.skills.reading.links import Link

NOT_EXECUTABLE = Rule(
    "skill-script-mode",
    WARNING,
    """A script that the body runs directly is not executable.

    The command fails with "Permission denied". A script that is given to an interpreter, as in `sh scripts/run.sh`,
    needs no such mode.
    """,
)

SHEBANG = Rule(
    "skill-script-line-end",
    WARNING,
    """A script that the body runs directly has a carriage return at the end of its `#!` line.

    Linux and macOS take it for part of the interpreter's name, and the command fails.
    """,
)

RULES = (NOT_EXECUTABLE, SHEBANG)


def check_scripts(scope: Scope, skills: list[Skill], reading: Reading) -> Iterator[Problem]:
    """A run is judged if its skill or its script is in scope."""
    runs: dict[Entry, list[tuple[Skill, Link]]] = defaultdict(list)
    for skill in skills:
        for run in skill.facts.runs:
            script = scope.snapshot.file_at(join(skill.folder, run.target))
            if script and (scope.touches(script.path) or scope.touches(skill.file.path)):
                runs[script].append((skill, run))
    has_return = Memo(reading, "script", _has_return, bool).of(runs)
    for script, uses in runs.items():
        for skill, run in uses:
            for problem in _faults(scope.snapshot, script, run, has_return[script]):
                yield problem._replace(line=run.line, column=run.column, path=skill.file.path)


def _has_return(data: bytes | None) -> bool:
    first_line = (data or b"").partition(b"\n")[0]
    return first_line.startswith(b"#!") and first_line.endswith(b"\r")


def _faults(snapshot: Snapshot, script: Entry, run: Link, has_return: bool) -> Iterator[Problem]:
    knows_modes = snapshot.repo is not None or os.name != "nt"
    if script.mode != EXECUTABLE and knows_modes:
        word = shell_word(script.path)
        hint = f"Run `chmod +x {word}` (on Windows, `git add --chmod=+x {word}`), or name an interpreter."
        yield Problem(NOT_EXECUTABLE, f"{quoted(run.target)} is run directly, but is not executable", hint)
    if has_return:
        message = f"{quoted(run.target)} is run directly, but its `#!` line ends in a carriage return"
        yield Problem(SHEBANG, message, "Save it with LF line ends, and keep them with `eol=lf` in .gitattributes.")
