"""Finding scratch in a snapshot, in a change, and in the commits of a range."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from guard.config.context import Checked, Context
from guard.config.model import Config
from guard.core.paths import base_name
from guard.core.rule import Problem
from guard.core.text import quoted, shorten
from guard.repo.listing import LINK, Entry
from guard.repo.scope import Scope
from guard.repo.snapshots.snapshot import Snapshot
from guard.scratch import remedies, rules
from guard.scratch.citations import citations
from guard.scratch.copies import copies
from guard.scratch.find import needles, sieve
from guard.scratch.remedies import Scratch, scratch_at

if TYPE_CHECKING:
    from guard.repo.history.commits import History

RULES = rules.RULES


def check(context: Context) -> Checked:
    scope = context.scope
    config = context.config
    problems = list(_links(scope, config))
    if scope.history:
        problems += _in_history(scope, scope.history, config)
    elif scope.changes is None:
        problems += _in_working_tree(scope, config)
    else:
        problems += _staged(scope, config)
        problems += _personal(scope, config)
        problems += copies(scope, config)
        problems += citations(scope, config)
    return Checked(problems)


def _in_working_tree(scope: Scope, config: Config) -> Iterator[Problem]:
    for scratch in _present(scope, config):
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


def _personal(scope: Scope, config: Config) -> Iterator[Problem]:
    for entry in scope.entries:
        line = _personal_line(entry.path)
        if line and not config.scratch_root(entry.path):
            message = "an agent keeps this for one person, and it is staged for commit"
            yield Problem(rules.PERSONAL, message, remedies.unstage(entry.path, line), path=entry.path)


def _personal_line(path: str) -> str | None:
    """The .gitignore line for a personal file, and None for any other."""
    lowered = "/" + path.lower()
    if lowered.endswith("/claude.local.md"):
        return base_name(path)
    if lowered.endswith("/.claude/settings.local.json"):
        return "**/.claude/settings.local.json"
    if "/.claude/worktrees/" in lowered:
        return "**/.claude/worktrees/"
    return None


def _in_history(scope: Scope, history: "History", config: Config) -> Iterator[Problem]:
    brought = {}
    for change in history.brought(sieve(config)):
        scratch = scratch_at(config, change.path)
        if scratch:
            brought[change] = scratch
    subjects = history.subjects({change.commit for change in brought})
    for change, scratch in brought.items():
        if subjects.keys() == {history.tip}:
            hint = remedies.amend(scratch)
        else:
            hint = remedies.rewrite(scratch, history.bases)
        message = f"commit {change.commit[:12]} ({shorten(subjects[change.commit], 50)}) brings private scratch"
        yield Problem(rules.COMMITTED, message, hint, path=scratch.path)
    named = {change.path for change in brought}
    for scratch in _present(scope.snapshot, config):
        if scratch.path not in named and not scope.touches(scratch.path):
            yield _leftover(scratch)


def _leftover(scratch: Scratch) -> Problem:
    message = "private scratch from an earlier commit is still tracked"
    return Problem(rules.LEFTOVER, message, remedies.keep_out(scratch), path=scratch.path)


def _present(place: Scope | Snapshot, config: Config) -> Iterator[Scratch]:
    paths = {entry.path for entry in place.containing(*needles(config))}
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
