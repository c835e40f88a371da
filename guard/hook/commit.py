"""The hooks that see staged content: at a commit, a merge and `git am`."""

from guard.config.model import NAME, Config
from guard.core import startup
from guard.core.console import warn
from guard.core.errors import UsageError
from guard.drift.find import concerns_lock
from guard.engine.checking import context_for, run_guards
from guard.engine.guards import FOR_AN_EDITED_SKILL
from guard.engine.options import Options
from guard.library.find import outdated
from guard.repo.scope import Scope
from guard.repo.snapshots.snapshot import Snapshot
from guard.repo.staged import Staged
from guard.report.formats import show_if_any
from guard.skills.find import Skills, skills_of


def commit(staged: Staged, options: Options, hook: str) -> int:
    startup.import_while(staged.snapshot.is_slow_to_read, (*FOR_AN_EDITED_SKILL, "guard.library.hooks"))
    scope = Scope(staged.snapshot, changes=staged.changes)
    context = context_for(scope, options, _config(staged, options))
    skills = context.shared(skills_of)
    report = run_guards(context, options.only)
    if report.exit_code and concerns_lock(context):
        from guard.drift.relock import relock

        report = relock(staged, skills, report, hook)
    show_if_any(report)
    if "skills" in options.only and not report.exit_code:
        _reindex(staged, skills, options)
    staged.snapshot.keep_searches()
    return report.exit_code


def _reindex(staged: Staged, skills: Skills, options: Options) -> None:
    folders = outdated(staged.repo, skills, staged.all_changes)
    if folders:
        from guard.library.hooks import refresh

        refresh(staged.repo, options.loader, staged.snapshot, folders)


def _config(staged: Staged, options: Options) -> Config:
    """A config that a pull brings may be for a newer guard. That must not stop the pull."""
    try:
        return options.loader.load(staged.snapshot)
    except UsageError as error:
        if options.loader.file or NAME in staged.changes or NAME not in staged.all_changes:
            raise
        if any(not change.before for change in staged.changes.values()):
            raise  # a path of the merge's own could lie under a scratch root that only that config names
        warn(f"checking this merge with the earlier config: {error}")
        return options.loader.load(Snapshot.of_commit(staged.repo, staged.repo.head or staged.repo.empty_tree))
