"""`--fix`: applying the edits that findings carry. Hooks never come here."""

import os
from collections import defaultdict
from collections.abc import Callable

from guard.console import warn
from guard.files import file_inside, write_atomically
from guard.findings import Finding, Report, edited
from guard.source import Source
from guard.text import count, decode, encode

_ROUNDS = 4  # one mend can bring the next to light, as a misspelt key does with its value


def fix(root: str, check: Callable[[], Report]) -> Report:
    """Returns the report on what is left."""
    report = check()
    mended: dict[str, int] = defaultdict(int)
    for _ in range(_ROUNDS):
        by_path: dict[str, list[Finding]] = defaultdict(list)
        for finding in report.findings:
            if finding.edits:
                by_path[finding.path].append(finding)
        changed = [path for path, findings in by_path.items() if _mend(root, path, findings)]
        if not changed:
            break
        for path in changed:
            mended[path] += len(by_path[path])
        report = check()
    for path, faults in mended.items():
        warn(f"fixed {count(faults, 'fault')} in {path}; the edit is not staged")
    return report


def _mend(root: str, path: str, findings: list[Finding]) -> bool:
    # An absolute path is that of a plan which the user named outside the repository.
    if not (real := file_inside(os.path.dirname(path) if os.path.isabs(path) else root, path)):
        return False
    with open(real, "rb") as file:
        old = file.read()
    source = Source(decode(old))
    # Git may have been told to overlook this file, in which case what was checked is not what is on disk.
    if any(source.line(finding.line or 0) != finding.source_line for finding in findings):
        return False
    new = encode(edited(source, (edit for finding in findings for edit in finding.edits)))
    if new != old:
        write_atomically(real, new)
    return new != old
