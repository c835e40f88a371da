"""Bringing a patch into a tracked folder: wholly, or not at all."""

import os
import shutil
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from guard.core.errors import GuardError
from guard.core.paths import parents
from guard.core.text import some, split_nul
from guard.repo.changes import Change
from guard.repo.git import Repo
from guard.repo.runs.tracker import Tracker, discard_index, set_entries, write_tree
from guard.repo.runs.worktrees import remove_folder


class ConflictError(Exception):
    """The edits do not fit the folder as it now is, and nothing was written."""


def merged(tracker: Tracker, patch: bytes) -> str:
    """The tree that merging the patch into the folder would give."""
    # Before git 2.32, `--3way` needs a working tree. In an empty one it writes only the files that it needs.
    folder = os.path.join(tracker.store.folder, "merge")
    remove_folder(folder)
    os.mkdir(folder)
    trial = _trial(tracker, folder)
    answer = trial.start("apply", "--3way", piped=True).finish(patch)
    if not answer.code:
        return write_tree(trial)
    conflicts = split_nul(trial.run("diff-files", "-z", "--name-only", "--diff-filter=U"))
    if conflicts:
        raise ConflictError(_changed_meanwhile(conflicts))
    _, _, last_error = answer.err.rpartition("error: ")
    raise ConflictError(last_error.partition("\n")[0])


def is_undone(tracker: Tracker, patch: bytes) -> bool:
    """Whether the folder is as it was before the patch. One that only adds lines can also fit a second time."""

    def fits(*options: str) -> bool:
        return not tracker.git.start("apply", "--cached", "--check", *options, piped=True).finish(patch).code

    return fits() and not fits("--reverse")


def land(tracker: Tracker, before: str, after: str) -> None:
    """Makes on disk the changes between two trees, of which a killed run may have made some."""
    try:
        _write_the_rest(tracker, before, after)
    except GuardError:  # Ctrl-C reaches git too, and must not leave half of the edits
        tracker.look()
        _write_the_rest(tracker, before, after)


def _write_the_rest(tracker: Tracker, before: str, after: str) -> None:
    since = {change.path: change for change in tracker.store.changes(before, tracker.tree)}
    rest = []
    conflicts = []
    for change in tracker.store.changes(before, after):
        now = since.get(change.path)
        if now and now.entry == change.entry:
            continue
        # Git removes a file, makes it anew and then fills it, so a kill can leave it missing or empty.
        if now and not now.is_deletion and now.oid != tracker.git.empty_blob:
            conflicts.append(change.path)
        rest.append(change)
    if conflicts:
        raise ConflictError(_changed_meanwhile(conflicts))
    _spare_ignored(tracker.root, [change for change in rest if change.path not in since])
    trial = _trial(tracker, tracker.root)
    set_entries(trial, [change.entry for change in rest])
    tracker.check_out(write_tree(trial))


def _spare_ignored(root: str, changes: list[Change]) -> None:
    """Git overwrites an ignored file without a word, and has no copy of it."""
    deleted = {change.path.casefold() for change in changes if change.is_deletion}
    added = [change.path for change in changes if not change.before]
    for path in added:
        for other in _in_the_way(root, path):
            if other.casefold() not in deleted:
                raise ConflictError(f"{other}, which git ignores, is in the way")


def _in_the_way(root: str, path: str) -> Iterator[str]:
    """The files that have to go before there can be a new one at `path`."""
    top = Path(root, path)
    places = [Path(root, folder) for folder in reversed([path, *parents(path)]) if folder]
    for place in chain(places, top.rglob("*")):
        if place.is_symlink() or place.is_file():
            yield place.relative_to(root).as_posix()
            if place in places:  # nothing lies below it
                return


def _trial(tracker: Tracker, root: str) -> Repo:
    """Git with a copy of the tracker's index."""
    file = tracker.store.index_file("_trial")
    discard_index(file)
    shutil.copy2(tracker.index_file, file)
    return tracker.store.git(root, file)


def _changed_meanwhile(paths: Iterable[str]) -> str:
    return f"{some(sorted(set(paths)))} changed meanwhile"
