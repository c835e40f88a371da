"""Bringing the lock up to date for a commit that it stopped, and saying how to go on."""

import os

from guard.config.model import LOCK_FILE
from guard.core.errors import reason
from guard.core.findings import Finding, Report
from guard.core.paths import folder_of
from guard.core.text import shell_word
from guard.drift import lock
from guard.drift.locking.reading import NewerError
from guard.drift.locking.rules import lock_damaged, lock_drift
from guard.repo.staged import Staged
from guard.skills.find import Skills, is_skill_file


def relock(staged: Staged, skills: Skills, report: Report, hook: str) -> Report:
    """Writes the lock but never stages it: that loses unstaged work under pre-commit, and is ignored in a merge."""
    if not any(_is_mended(finding) and finding.blocks for finding in report.findings):
        return report
    hint = _rewrite(staged, skills, report, hook)
    findings = []
    for finding in report.findings:
        if _is_mended(finding):
            finding = finding._replace(hint=hint)
        findings.append(finding)
    return report._replace(findings=findings)


def _rewrite(staged: Staged, skills: Skills, report: Report, hook: str) -> str:
    """Returns the advice."""
    # A skill whose frontmatter is broken seems to lose its powers, and would seem to gain them once it is mended.
    drifted = {finding.path for finding in report.findings if finding.rule is lock_drift}
    for finding in report.findings:
        if finding.blocks and is_skill_file(finding.path) and (folder_of(finding.path) or ".") in drifted:
            return f"Mend {finding.path} first, then commit again."
    try:
        lock.write(staged.repo.root, skills)
    except (NewerError, OSError) as error:
        return f"{LOCK_FILE} could not be updated: {reason(error)}."
    return f"{LOCK_FILE} is now up to date with what is staged. Review it, then run {_next_step(staged, hook)}."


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
