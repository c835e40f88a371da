"""The hooks that see staged content: at a commit, a merge and `git am`."""

import os

from guard.config.model import NAME, Config
from guard.core.console import warn
from guard.core.errors import UsageError, reason
from guard.core.findings import Report
from guard.core.text import shell_word
from guard.engine.checking import check
from guard.engine.options import Options
from guard.library.index import hooks as index
from guard.repo.git import Repo
from guard.repo.scope import Scope
from guard.repo.snapshots.snapshot import Snapshot
from guard.repo.staged import Staged
from guard.report.formats import show_if_any
from guard.skills.find import LOCK_FILE, Skills


def commit(staged: Staged, options: Options, hook: str) -> int:
    repo = staged.repo
    config = _config(staged, options)
    skills = Skills(staged.snapshot, config)
    reindex = index.prepare(repo, options.loader, skills, staged.all_changes) if "skills" in options.only else None
    report = check(Scope(staged.snapshot, changes=staged.changes), options, config)
    if any(each.rule.id in ("drift-lock", "drift-lock-damaged") and each.blocks for each in report.findings):
        report = _relock(repo, skills, report, _next_step(staged, hook))
    if not show_if_any(report) and reindex:
        reindex()
    return report.exit_code


def _config(staged: Staged, options: Options) -> Config:
    """A config that a pull brings may be for a newer guard. That must not stop the pull."""
    try:
        return options.loader.load(staged.snapshot)
    except UsageError as error:
        if options.loader.file or NAME in staged.changes or NAME not in staged.all_changes:
            raise
        warn(f"checking this merge with the earlier config: {error}")
        return options.loader.load(Snapshot.of_commit(staged.repo, staged.repo.head or staged.repo.empty_tree))


def _relock(repo: Repo, skills: Skills, report: Report, next_step: str) -> Report:
    """Writes the lock but never stages it: that loses unstaged work under pre-commit, and is ignored in a merge."""
    from guard.drift import lock

    try:
        lock.write(repo.root, skills)
        hint = f"{LOCK_FILE} is now up to date with what is staged. Review it, then run {next_step}."
    except (lock.NewerError, OSError) as error:
        hint = f"{LOCK_FILE} could not be updated: {reason(error)}."
    findings = [each._replace(hint=hint) if each.rule.id.startswith("drift-lock") else each for each in report.findings]
    return report._replace(findings=findings)


def _next_step(staged: Staged, hook: str) -> str:
    """A hook cannot see options such as --amend, so it leaves those to the user."""
    up = "../" * os.environ.get("GIT_PREFIX", "").count("/")  # hooks run at the root, but the user may be elsewhere
    if staged.is_partial_commit:
        paths = " ".join(shell_word(up + path) for path in dict.fromkeys([*staged.all_changes, LOCK_FILE]))
        return f"`git commit -- {paths}`, with the options that you gave before"
    again = "`git am --continue`" if hook == "pre-applypatch" else "`git commit`" if staged.merging else None
    return f"`git add {up}{LOCK_FILE}` and {again or 'repeat your commit command'}"
