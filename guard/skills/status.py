"""What drifted: the working tree against the lock or, without one, against the index. Nothing is written."""

import os
from contextlib import closing

from guard import config
from guard.errors import GuardError, reason
from guard.repo.git import Repo
from guard.repo.worktree import WorkTree, on_disk
from guard.skills import lock
from guard.skills.facts import Examiner
from guard.skills.find import LOCK_FILE, Skills
from guard.skills.fingerprint import Drift, Fingerprint, compare, fingerprints
from guard.skills.index import database
from guard.skills.index.home import Home
from guard.skills.index.indexer import Indexer
from guard.skills.index.scan import Scan, open_tree
from guard.skills.index.store import ForeignError, Row, Store


def status(repo: Repo | None, db: str | None) -> tuple[str | None, list[Drift]]:
    """What the skills were compared with, if anything, and how they differ from it."""
    has_lock = os.path.isfile(path := os.path.join(repo.root if repo else ".", LOCK_FILE)) or os.path.islink(path)
    if not has_lock and (repo or db):
        return _against_index(Home(repo, db))
    tree = on_disk(repo)
    if repo and not tree.get(LOCK_FILE):
        tree = WorkTree(repo, forced=[LOCK_FILE])
    skills, entry = Skills(tree, config.load(tree, cached=False)), tree.get(LOCK_FILE)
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
        for difference in Scan(store, source, open_tree(home, source), cached=False):
            for side, row in ((old, difference.old), (new, difference.new)):
                if row:
                    side[home.shown(row.path)] = _fingerprint(row)
    return compare(old, new)


def _fingerprint(row: Row) -> Fingerprint:
    return Fingerprint(row.declared_name, row.revision, row.description_digest, row.files, row.tools)
