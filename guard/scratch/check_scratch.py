"""Finding scratch in a snapshot, in a change, and in the commits of a range."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from guard.config.context import Checked, Context
from guard.config.model import Config
from guard.core.errors import GuardError
from guard.core.rule import Problem
from guard.core.text import quoted, shorten
from guard.repo.listing import LINK, Entry
from guard.repo.scope import Scope
from guard.repo.snapshots.snapshot import Snapshot
from guard.scratch import remedies, rules
from guard.scratch.citations import citations
from guard.scratch.find import needles
from guard.scratch.remedies import Scratch, scratch_at

if TYPE_CHECKING:
    from guard.repo.changes import Change
    from guard.repo.history.commits import History

RULES = rules.RULES


def check(context: Context) -> Checked:
    scope = context.scope
    config = context.config
    problems = list(_links(scope, config))
    if scope.history:
        problems += _in_history(scope, scope.history, config)
    elif scope.changes is None:
        problems += _on_disk(scope, config)
    else:
        problems += _staged(scope, config)
        problems += citations(scope, config)
    return Checked(problems)


def _on_disk(scope: Scope, config: Config) -> Iterator[Problem]:
    for scratch in _present(scope.snapshot, config):
        if not scope.touches(scratch.path):
            continue
        if scope.snapshot.tracks(scratch.path):
            hint = remedies.keep_out(scratch)
            yield Problem(rules.TRACKED, "private scratch is tracked by git", hint, path=scratch.path)
        elif not scope.snapshot.ignores(scratch.path):
            hint = f"Add `{scratch.ignore_line}` to .gitignore."
            yield Problem(rules.NOT_IGNORED, "private scratch is not ignored", hint, path=scratch.path)


def _staged(scope: Scope, config: Config) -> Iterator[Problem]:
    for scratch in _present(scope.snapshot, config):
        if scope.touches(scratch.path):
            hint = remedies.keep_out(scratch)
            yield Problem(rules.STAGED, "private scratch is staged for commit", hint, path=scratch.path)
        else:
            yield _leftover(scratch)


def _in_history(scope: Scope, history: "History", config: Config) -> Iterator[Problem]:
    brought = _brought(history, config)
    if not brought and history.at_worst:
        for change in _brought(history.at_worst, config):
            raise GuardError(
                f"commit {change.commit[:12]} holds {change.path}, and the tracking refs no longer tell whether this "
                "remote has it. Run `git fetch --prune` and push again; a separate push URL needs a remote of its own"
            )
    subjects = history.subjects({change.commit for change in brought})
    for change in brought:
        scratch = scratch_at(config, change.path)
        assert scratch
        hint = remedies.rewrite(scratch, history.bases)
        if subjects.keys() == {history.tip}:
            hint = remedies.amend(scratch)
        message = f"commit {change.commit[:12]} ({shorten(subjects[change.commit], 50)}) brings private scratch"
        yield Problem(rules.COMMITTED, message, hint, path=scratch.path)
    named = {change.path for change in brought}
    for scratch in _present(scope.snapshot, config):
        if scratch.path not in named:
            yield _leftover(scratch)


def _brought(history: "History", config: Config) -> "list[Change]":
    return [change for change in history.brought(needles(config)) if config.scratch_root(change.path)]


def _leftover(scratch: Scratch) -> Problem:
    message = "private scratch from an earlier commit is still tracked"
    return Problem(rules.LEFTOVER, message, remedies.keep_out(scratch), path=scratch.path)


def _present(snapshot: Snapshot, config: Config) -> Iterator[Scratch]:
    paths = {entry.path for entry in snapshot.listing.containing(*needles(config))}
    for path in sorted(paths):
        scratch = scratch_at(config, path)
        if scratch:
            yield scratch


def _links(scope: Scope, config: Config) -> Iterator[Problem]:
    snapshot = scope.snapshot
    for link in _links_in(scope):
        target = snapshot.target(link)
        if not config.scratch_root(link.path) and config.scratch_root(snapshot.resolve(link.path) or target):
            message = f"this links to {quoted(target)}, which is private scratch that no other clone has"
            yield Problem(rules.LINK, message, "Move the file out of scratch, or remove the link.", path=link.path)


def _links_in(scope: Scope) -> list[Entry]:
    if scope.is_whole:
        return scope.snapshot.links
    return [entry for entry in scope.entries if entry.mode == LINK]
