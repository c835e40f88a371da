"""Adding folders to an index for good, and taking them out again."""

import os

from guard.config.model import Config
from guard.core.console import warn
from guard.core.errors import UsageError
from guard.core.text import some
from guard.library.index.indexer import Indexer, Outcome
from guard.library.index.scan import Scan, open_tree
from guard.library.index.store import Store
from guard.repo.snapshots.snapshot import is_within
from guard.skills.find import SKILL_FILE


def register(indexer: Indexer, path: str) -> Outcome:
    home = indexer.home
    if not os.path.exists(path):
        raise UsageError(f"{path} does not exist")
    if not os.path.isdir(path) and os.path.basename(path) != SKILL_FILE:
        raise UsageError(f"{path} is neither a folder nor a {SKILL_FILE}")
    source = home.stored(os.path.realpath(path if os.path.isdir(path) else os.path.dirname(path) or "."))
    if Config().scratch_root(source):
        raise UsageError(f"{path} is private scratch, where nothing counts as a skill")
    if not home.is_named and not os.path.isabs(source):
        own = Scan(None, "", open_tree(home, ""), home.loader).skills.all
        if not source or any(is_within(folder, source) for folder in own):
            return indexer.update()  # the repository already brings it
    if home.is_named and home.has_index:
        indexer.with_store(Store.is_built)  # refuses a stranger's file, before usage records appear beside it
    indexer.usage.set_source(source)
    scan = Scan(None, source, open_tree(home, source), home.loader)
    if outside := [link.path for link in scan.tree.links if scan.tree.resolve(link.path) is None]:
        warn(f"links that lead out of {path} are not followed, so register their targets: {some(outside)}")
    return indexer.update()


def unregister(indexer: Indexer, path: str) -> Outcome:
    home, sources = indexer.home, indexer.usage.sources()
    if (source := home.stored(os.path.realpath(path))) not in sources:
        raise UsageError(f"{path} is not registered")
    if home.is_named and sources == [source]:
        raise UsageError(f"{path} is all that this index holds; delete {home.index} and its .usage instead")
    indexer.usage.set_source(source, registered=False)
    return indexer.update()
