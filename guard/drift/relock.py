"""Bringing the lock up to date for a commit that it stopped, and saying how to go on."""

import os

from guard.core.errors import reason
from guard.core.findings import Finding, Report
from guard.core.text import shell_word
from guard.drift import lock
from guard.drift.locking.format import NewerError
from guard.drift.locking.rules import lock_damaged, lock_drift
from guard.repo.staged import Staged
from guard.skills.find import LOCK_FILE, Skills


def relock(staged: Staged, skills: Skills, report: Report, hook: str) -> Report:
    """Writes the lock but never stages it: that loses unstaged work under pre-commit, and is ignored in a merge."""
    if not any(_is_mended(finding) and finding.blocks for finding in report.findings):
        return report
    try:
        lock.write(staged.repo.root, skills)
        hint = f"{LOCK_FILE} is now up to date with what is staged. Review it, then run {_next_step(staged, hook)}."
    except (NewerError, OSError) as error:
        hint = f"{LOCK_FILE} could not be updated: {reason(error)}."
    findings = []
    for finding in report.findings:
        if _is_mended(finding):
            finding = finding._replace(hint=hint)
        findings.append(finding)
    return report._replace(findings=findings)


def _is_mended(finding: Finding) -> bool:
    return finding.rule in (lock_drift, lock_damaged)


def _next_step(staged: Staged, hook: str) -> str:
    """A hook cannot see options such as --amend, so it leaves those to the user."""
    depth = os.environ.get("GIT_PREFIX", "").count("/")  # hooks run at the root, but the user may be elsewhere
    up = "../" * depth
    if staged.is_partial_commit:
        paths = dict.fromkeys([*staged.all_changes, LOCK_FILE])
        words = " ".join(shell_word(up + path) for path in paths)
        return f"`git commit -- {words}`, with the options that you gave before"
    add = f"`git add {up}{LOCK_FILE}`"
    if hook == "pre-applypatch":
        return f"{add} and `git am --continue`"
    if staged.merging:
        return f"{add} and `git commit`"
    return f"{add} and repeat your commit command"
