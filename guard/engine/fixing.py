"""`--fix`: applying the edits that findings carry. Hooks never come here."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable

from guard.core.console import warn
from guard.core.edits import edited
from guard.core.files import file_inside, write_atomically
from guard.core.findings import Finding, Report
from guard.core.source import Source
from guard.core.text import count, decode, encode

ROUNDS = 4  # one mend can bring the next to light, as a misspelt key does with its value


def fix(root: str, check: Callable[[], Report]) -> Report:
    """Returns the report on what is left."""
    report = check()
    mended: Counter[str] = Counter()
    for _ in range(ROUNDS):
        now = _mend_all(root, report)
        if not now:
            break
        mended.update(now)
        report = check()
    for path, faults in mended.items():
        warn(f"fixed {count(faults, 'fault')} in {path}; the edit is not staged")
    return report


def _mend_all(root: str, report: Report) -> dict[str, int]:
    """How many faults were mended in each file."""
    by_path: dict[str, list[Finding]] = defaultdict(list)
    for finding in report.findings:
        if finding.edits:
            by_path[finding.path].append(finding)
    mended = {}
    for path, findings in by_path.items():
        if _mend(root, path, findings):
            mended[path] = len(findings)
    return mended


def _mend(root: str, path: str, findings: list[Finding]) -> bool:
    if os.path.isabs(path):  # a plan which the user named outside the repository
        root = os.path.dirname(path)
    real = file_inside(root, path)
    if not real:
        return False
    with open(real, "rb") as file:
        old = file.read()
    source = Source(decode(old))
    # Git may have been told to overlook this file, in which case what was checked is not what is on disk.
    if any(source.line(finding.line or 0) != finding.source_line for finding in findings):
        return False
    new = encode(edited(source, (edit for finding in findings for edit in finding.edits)))
    if new == old:
        return False
    write_atomically(real, new)
    return True
