"""Adding folders to an index for good, and taking them out again. The next update then follows suit."""

import os

from guard.config.model import Config
from guard.core.console import warn
from guard.core.errors import UsageError
from guard.core.paths import is_within
from guard.core.text import some
from guard.library.index import is_present
from guard.library.index.home import Home
from guard.library.index.scan import Scan
from guard.library.index.store import Store
from guard.library.index.trees import open_tree
from guard.skills.find import SKILL_FILE


def register(home: Home, path: str) -> None:
    source = home.stored(os.path.realpath(_folder(path)))
    if Config().scratch_root(source):
        raise UsageError(f"{path} is private scratch, where nothing counts as a skill")
    if _comes_with_the_repository(home, source):
        return
    if home.is_named and is_present(home.index):
        # This refuses a stranger's file, before usage records appear beside it.
        home.with_store(Store.is_built, writes=False)
    home.usage.add_source(source)
    tree = open_tree(home, source)
    tree.skips_unreadable = True
    outside = [link.path for link in tree.links if tree.resolve(link.path) is None]
    if outside:
        warn(f"links that lead out of {path} are not followed, so register their targets: {some(outside)}")


def _folder(path: str) -> str:
    if not os.path.exists(path):
        raise UsageError(f"{path} does not exist")
    if os.path.isdir(path):
        return path
    if os.path.basename(path) != SKILL_FILE:
        raise UsageError(f"{path} is neither a folder nor a {SKILL_FILE}")
    return os.path.dirname(path) or "."


def _comes_with_the_repository(home: Home, source: str) -> bool:
    if home.is_named or os.path.isabs(source):
        return False
    if not source:
        return True
    own = Scan(None, "", open_tree(home, ""), home.loader).skills.all
    return any(is_within(folder, source) for folder in own)


def unregister(home: Home, path: str) -> None:
    sources = home.usage.sources()
    source = home.stored(os.path.realpath(path))
    if source not in sources:
        raise UsageError(f"{path} is not registered")
    if home.is_named and sources == [source]:
        raise UsageError(f"{path} is all that this index holds; delete {home.index} and its .usage instead")
    home.usage.remove_source(source)
