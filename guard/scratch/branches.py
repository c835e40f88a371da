"""Scratch roots that only another branch declares. Its scratch stays on disk when an older branch is checked out."""

from collections.abc import Collection

from guard.config.loader import MAX_SIZE, Loader
from guard.config.model import NAME, Config
from guard.core.errors import UsageError
from guard.repo.git import Repo
from guard.repo.history.versions import changed_beyond, on_branches
from guard.repo.listing import FILE, Entry
from guard.repo.snapshots.snapshot import Snapshot


def newer_roots(repo: Repo, loader: Loader, config: Config, tips: Collection[str]) -> dict[str, str]:
    """The roots that `config` lacks, each with a branch that has it.

    A version of the config that `tips` have had does not count, so a root that was removed on purpose stays removed.
    """
    if loader.file is not None:
        return {}
    versions = on_branches(repo, NAME)
    entries = [Entry(FILE, oid, NAME) for oid in versions]
    found = {}
    for entry, data in Snapshot(repo).read(entries, MAX_SIZE):
        if data and b"roots" not in data:  # so another branch's slip in the config stops nothing
            continue
        branches = versions[entry.oid]
        try:
            theirs = load_stored(repo, loader, entry.oid, branches[0])
        except UsageError:
            if changed_beyond(repo, NAME, branches, tips):
                raise
            continue
        roots = set(theirs.scratch_roots).difference(config.scratch_roots)
        if roots and changed_beyond(repo, NAME, branches, tips):
            found.update(dict.fromkeys(roots, branches[0]))
    return found


def load_stored(repo: Repo, loader: Loader, oid: str, where: str) -> Config:
    """A version of the config that is not on disk, so its errors say where it is."""
    try:
        return loader.load_entry(Snapshot(repo), Entry(FILE, oid, NAME))
    except UsageError as error:
        raise UsageError(f"in {where}, {error}") from None
