"""Whether a scope may hold a plan, told without a parser."""

from typing import TYPE_CHECKING

from guard.config.context import Context
from guard.config.plan_files import YAML_SUFFIXES, is_declared, may_be_plan
from guard.repo.listing import LINK, Entry
from guard.repo.scope import Scope

if TYPE_CHECKING:
    from guard.repo.cache import Cache

MAX_SIZE = 16 << 20


def open_cache(scope: Scope) -> "Cache":
    """For each file that was read before, it has the claims to scratch files, or None if that is no plan."""
    from guard.repo.cache import Cache  # SQLite and JSON, a twentieth of checking one plan

    return Cache(scope.snapshot.repo, "plans")


def cache_key(entry: Entry, declared: bool) -> str:
    return f"{entry.oid} {declared}"


def yaml_entries(scope: Scope) -> set[Entry]:
    """The YAML files in scope, and for a change the links to them."""
    entries = set(scope.ending(*YAML_SUFFIXES))
    if scope.changes:
        links = (link for link in scope.snapshot.links if link.path.lower().endswith(YAML_SUFFIXES))
        entries.update(filter(scope.touches_target, links))
    return entries


def changed_links(scope: Scope) -> list[str]:
    """A new link can lead an `owns` entry of an untouched plan out of the repository."""
    return [path for path, change in (scope.changes or {}).items() if change.mode == LINK]


def concerns(context: Context) -> bool:
    scope = context.scope
    entries = yaml_entries(scope)
    if changed_links(scope) or any(entry.mode == LINK for entry in entries):
        return True
    files = [entry for entry in entries if entry.is_file and not context.config.hides(entry.path)]
    if scope.is_whole:
        return not _are_known_as_other_yaml(files, context)
    return any(may_be_plan(file.path, data, context.config) for file, data in scope.snapshot.read(files, MAX_SIZE))


def _are_known_as_other_yaml(files: list[Entry], context: Context) -> bool:
    """This spares a repository without plans the import of the parser and the rules."""
    keys = {cache_key(file, is_declared(file.path, context.config)) for file in files}
    cached = open_cache(context.scope).values(keys)
    return all(key in cached and cached[key] is None for key in keys)
