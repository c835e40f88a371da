"""What drifted: the working tree against the lock or, without one, against the index. Nothing is written."""

import os
from contextlib import closing

from guard.config.loader import Loader
from guard.core import database
from guard.core.errors import GuardError, reason
from guard.drift import lock
from guard.drift.fingerprint import Drift, Fingerprint, compare, fingerprints
from guard.library.index.home import Home
from guard.library.index.indexer import Indexer
from guard.library.index.scan import Scan, open_tree
from guard.library.index.store import ForeignError, Row, Store
from guard.repo.git import Repo
from guard.repo.snapshots.worktree import WorkTree, on_disk
from guard.skills.examiner import Examiner
from guard.skills.find import LOCK_FILE, Skills


def status(repo: Repo | None, db: str | None, loader: Loader) -> tuple[str | None, list[Drift]]:
    """What the skills were compared with, if anything, and how they differ from it."""
    has_lock = os.path.isfile(path := os.path.join(repo.root if repo else ".", LOCK_FILE)) or os.path.islink(path)
    if not has_lock and (repo or db):
        return _against_index(Home(repo, loader, db))
    tree = on_disk(repo)
    if repo and not tree.get(LOCK_FILE):
        tree = WorkTree(repo, forced=[LOCK_FILE])
    skills, entry = Skills(tree, loader.load(tree)), tree.get(LOCK_FILE)
    locked = lock.read(tree, entry) if entry else {}
    drift = compare(lock.visible(locked, skills), fingerprints(skills, Examiner(tree, remember=False)))
    return entry and LOCK_FILE, drift


def _against_index(home: Home) -> tuple[str | None, list[Drift]]:
    if home.has_index:
        try:
            with closing(Store(home.index)) as store:
                if store.is_built():
                    return "the index", _scan(home, store)
        except (*database.ERRORS, ForeignError) as error:
            raise GuardError(f"cannot read the index: {reason(error)}; `guard skills index` rebuilds it") from None
    return None, _scan(home, None)


def _scan(home: Home, store: Store | None) -> list[Drift]:
    old: dict[str, Fingerprint] = {}
    new: dict[str, Fingerprint] = {}
    for source in Indexer(home).sources(store):
        for difference in Scan(store, source, open_tree(home, source), home.loader):
            for side, row in ((old, difference.old), (new, difference.new)):
                if row:
                    side[home.shown(row.path)] = _fingerprint(row)
    return compare(old, new)


def _fingerprint(row: Row) -> Fingerprint:
    return Fingerprint(row.declared_name, row.revision, row.description_digest, row.files, row.tools)
