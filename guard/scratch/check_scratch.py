"""Finding scratch in a snapshot, in a change, and in the commits of a range."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from guard.config.context import Checked, Context
from guard.config.model import Config, ignore_line
from guard.core.errors import GuardError
from guard.core.rule import Problem, apply
from guard.repo.listing import LINK
from guard.repo.scope import Scope
from guard.repo.snapshots.snapshot import Snapshot
from guard.scratch import rules
from guard.scratch.citations import citations
from guard.scratch.find import needles
from guard.scratch.rules import Brought, Pointer, Scratch

if TYPE_CHECKING:
    from guard.repo.history.commits import History

RULES = rules.RULES


def scratch_at(config: Config, path: str) -> Scratch | None:
    if not (root := config.scratch_root(path)):
        return None
    name = next(name for name in config.all_scratch_roots if f"/{root}".lower().endswith(f"/{name}".lower()))
    spelled = "/".join(root.split("/")[-name.count("/") - 1 :])
    return Scratch(path, root, ignore_line(spelled, path != root))


def check(context: Context) -> Checked:
    return Checked(list(_problems(context.scope, context.config)))


def _problems(scope: Scope, config: Config) -> Iterator[Problem]:
    snapshot = scope.snapshot
    paths = {entry.path for entry in snapshot.listing.containing(*needles(config))}
    present = [scratch for path in sorted(paths) if (scratch := scratch_at(config, path))]
    if scope.changes is None:
        yield from _on_disk(snapshot, [scratch for scratch in present if scope.touches(scratch.path)])
    else:
        brought = _brought(scope.history, config) if scope.history else []
        for each in brought:
            yield from apply([rules.committed], each)
        named = {each.scratch.path for each in brought}
        for scratch in present:
            if scratch.path not in named:
                is_new = scope.touches(scratch.path) and not scope.history
                yield from apply([rules.staged if is_new else rules.leftover], scratch)
    for link in snapshot.links if scope.is_whole else [entry for entry in scope.entries if entry.mode == LINK]:
        target = snapshot.target(link)
        if not config.scratch_root(link.path) and config.scratch_root(snapshot.resolve(link.path) or target):
            yield from apply([rules.link], Pointer(link.path, target))
    if scope.changes and not scope.history:
        for pointer in citations(scope, config, needles(config)):
            yield from apply([rules.citation], pointer)


def _on_disk(snapshot: Snapshot, present: list[Scratch]) -> Iterator[Problem]:
    for scratch in present:
        if snapshot.tracks(scratch.path):
            yield from apply([rules.tracked], scratch)
        elif not snapshot.ignores(scratch.path):
            yield from apply([rules.not_ignored], scratch)


def _brought(history: "History", config: Config) -> list[Brought]:
    def find(within: "History") -> list[tuple[Scratch, str]]:
        changes = within.brought(needles(config))
        return [(scratch, change.commit) for change in changes if (scratch := scratch_at(config, change.path))]

    found = find(history)
    if not found and history.at_worst and (perhaps := find(history.at_worst)):
        raise GuardError(
            f"commit {perhaps[0][1][:12]} holds {perhaps[0][0].path}, and the tracking refs no longer tell whether "
            "this remote has it. Run `git fetch --prune` and push again; a separate push URL needs a remote of its own"
        )
    commits = {commit for _, commit in found}
    subjects, in_tip = history.subjects(commits), commits == {history.tip}
    return [Brought(scratch, commit, subjects[commit], history.bases, in_tip) for scratch, commit in found]
