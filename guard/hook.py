"""`guard hook`: what git and the hook runners call. It does without click, whose import would double its time."""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress

from guard.check import Options, check, in_order
from guard.console import say, warn
from guard.errors import UsageError, reason
from guard.findings import Report
from guard.repo.git import Repo
from guard.repo.scope import Scope
from guard.repo.staged import Staged
from guard.skills.find import LOCK_FILE, Skills, is_skill_file
from guard.skills.index import hooks as index
from guard.text import decode, quoted, shell_word

COMMIT_HOOKS = ("pre-commit", "pre-merge-commit", "pre-applypatch")
REINDEX_HOOKS = ("post-checkout", "post-merge", "post-rewrite")
_NAMES = (*COMMIT_HOOKS, "pre-push", *REINDEX_HOOKS, "runner")
_USAGE = f"Usage: guard hook {'|'.join(_NAMES)} [--only skills,scratch,plans] [--strict] [--config FILE] [ARGS]..."


def main(argv: list[str]) -> int:
    if "--help" in argv[:2] or "-h" in argv[:2]:
        say(_USAGE)
        return 0
    if not argv or argv[0] not in _NAMES:
        raise UsageError(f"{f'there is no hook {quoted(argv[0])}' if argv else 'name a hook'}. {_USAGE}")
    name = argv[0]
    if name in REINDEX_HOOKS:
        return _reindex()
    options, args = _parse(argv[1:])
    if name == "runner":
        return _runner(options)
    repo = Repo.require("a hook")
    if name == "pre-push":
        remote, url, *_ = *args, "", ""
        return _push(repo, options, remote or "origin", url, decode(sys.stdin.buffer.read()))
    return _commit(repo, options, name)


def _parse(argv: list[str]) -> tuple[Options, list[str]]:
    values: dict[str, list[str]] = {"--only": [], "--config": []}
    args, words = [], iter(argv)
    for word in words:
        flag, equals, value = word.partition("=")
        if flag in values and (value := value if equals else next(words, "")):
            values[flag].append(value)
        elif word.startswith("--") and word != "--strict":
            raise UsageError(f"{quoted(word)} is unknown, or lacks its value. {_USAGE}")
        elif word != "--strict":
            args.append(word)
    return Options(values["--only"], "--strict" in argv, next(reversed(values["--config"]), None)), args


def _runner(options: Options) -> int:
    """A runner does not say which stage it is in, but its variables do."""
    repo, variable = Repo.require("a hook"), os.environ.get
    start, end = variable("PRE_COMMIT_FROM_REF"), variable("PRE_COMMIT_TO_REF")
    if branch := variable("PRE_COMMIT_LOCAL_BRANCH"):
        # `start` is a commit that the remote has, but not always the tip of the pushed branch.
        line = f"- {end or repo.commit(branch) or branch} - {start or '0'}"
        return _push(repo, options, variable("PRE_COMMIT_REMOTE_NAME", ""), variable("PRE_COMMIT_REMOTE_URL", ""), line)
    if start:
        from guard.repo.history import History

        return _show(check(Scope.of_history(History.of_range(repo, f"{start}..{end or ''}")), options))
    if variable("GIT_INDEX_FILE"):
        return _commit(repo, options, "pre-commit")
    from guard.repo.worktree import WorkTree

    # A manual run looks the same with and without --all-files. Checking less would let CI pass unchecked.
    return _show(check(Scope(WorkTree(repo)), options))


def _commit(repo: Repo, options: Options, hook: str) -> int:
    staged = Staged(repo)
    if any(map(is_skill_file, staged.differences)):  # import what that needs while git is still listing the index
        import guard.skills.examine
        import guard.skills.index.indexer  # noqa: F401
    config = options.config(staged.snapshot)
    skills = Skills(staged.snapshot, config)
    reindex = index.prepare(repo, skills, staged.all_changes) if "skills" in options.only else None
    report = check(Scope(staged.snapshot, changes=staged.changes), options, config)
    if any(each.rule in ("drift-lock", "drift-lock-damaged") and each.blocks for each in report.findings):
        report = _relock(repo, skills, report, _next_step(staged, hook))
    if not _show(report) and reindex:
        reindex()
    return report.exit_code


def _relock(repo: Repo, skills: Skills, report: Report, next_step: str) -> Report:
    """Writes the lock but never stages it: that loses unstaged work under pre-commit, and is ignored in a merge."""
    from guard.skills import lock

    try:
        lock.write(repo.root, skills)
        hint = f"{LOCK_FILE} is now up to date with what is staged. Review it, then run {next_step}."
    except (lock.NewerError, OSError) as error:
        hint = f"{LOCK_FILE} could not be updated: {reason(error)}."
    findings = [each._replace(hint=hint) if each.rule.startswith("drift-lock") else each for each in report.findings]
    return report._replace(findings=findings)


def _next_step(staged: Staged, hook: str) -> str:
    """A hook cannot see options such as --amend, so it leaves those to the user."""
    up = "../" * os.environ.get("GIT_PREFIX", "").count("/")  # hooks run at the root, but the user may be elsewhere
    if staged.is_partial_commit:
        paths = " ".join(shell_word(up + path) for path in dict.fromkeys([*staged.all_changes, LOCK_FILE]))
        return f"`git commit -- {paths}`, with the options that you gave before"
    again = "`git am --continue`" if hook == "pre-applypatch" else "`git commit`" if staged.merging else None
    return f"`git add {up}{LOCK_FILE}` and {again or 'repeat your commit command'}"


def _push(repo: Repo, options: Options, remote: str, url: str, lines: str) -> int:
    from guard.repo.push import parse_updates, pushed

    # A branch that is older than the config does not know the scratch roots that guard this clone today.
    roots: Sequence[str] = ()
    if not repo.bare:
        with suppress(UsageError):
            roots = options.config(Staged(repo).snapshot).scratch_roots
    reports = []
    for scope in pushed(repo, remote, url, parse_updates(lines)):
        config = options.config(scope.snapshot)
        reports.append(check(scope, options, config._replace(scratch_roots=sorted({*config.scratch_roots, *roots}))))
    # Refs that share a commit share its findings.
    findings = {finding[:6]: finding for report in reports for finding in report.findings}.values()
    return _show(Report(in_order(findings), sum(each.skills for each in reports), sum(each.plans for each in reports)))


def _reindex() -> int:
    if os.environ.get("_PRE_COMMIT_SKIP_POST_CHECKOUT"):  # the checkout by which a runner hides unstaged edits
        return 0
    try:
        repo = Repo.require("a hook")
        staged = Staged(repo, since=_moved_from(repo))
        skills = Skills(staged.snapshot, Options().config(staged.snapshot))
        if staged.since:
            index.prepare(repo, skills, staged.all_changes)()
        else:
            index.refresh_all(repo, skills)
    except Exception as error:
        warn(f"the skill index was not updated: {reason(error)}")
    return 0


def _moved_from(repo: Repo) -> str | None:
    """A runner hides unstaged edits while its hooks run, so under one only what git has just changed is reindexed."""
    variable = os.environ.get
    if variable("PRE_COMMIT_CHECKOUT_TYPE") == "1":
        return repo.commit(variable("PRE_COMMIT_FROM_REF", ""))
    if variable("PRE_COMMIT_IS_SQUASH_MERGE"):
        return repo.commit("ORIG_HEAD")
    return repo.commit("HEAD@{1}") if variable("PRE_COMMIT_REWRITE_COMMAND") == "amend" else None


def _show(report: Report) -> int:
    """A hook that has nothing to say says nothing."""
    if report.findings or report.skills or report.plans:
        from guard.report.text import show

        show(report)
    return report.exit_code
