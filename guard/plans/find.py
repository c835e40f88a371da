"""Whether a scope may hold a plan, told without a parser."""

from typing import TYPE_CHECKING

from guard.config.context import Context
from guard.config.plan_files import PLAN_SUFFIXES, YAML_SUFFIXES, is_declared, may_be_plan
from guard.core.text import encode
from guard.repo.listing import LINK, Entry
from guard.repo.scope import Scope

if TYPE_CHECKING:
    from guard.repo.cache import Cache

MAX_SIZE = 16 << 20
_FEW_NAMES = 100  # that are quicker to search a plan for than it is to parse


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


def changes_a_link(scope: Scope) -> bool:
    """That can lead an `owns` entry of an untouched plan out of the repository, or into another task's files."""
    return any(change.mode == LINK for change in (scope.changes or {}).values())


def naming_what_is_gone(context: Context) -> list[str]:
    """The plans whose `owns` a deletion may give another meaning.

    Only those that are plans by their path, since to find the others each deletion would have to read all YAML.
    """
    scope = context.scope
    snapshot = scope.snapshot
    if not scope.deleted:
        return []
    suffixes = YAML_SUFFIXES if context.config.plan_files else PLAN_SUFFIXES
    declared = [entry for entry in snapshot.ending(*suffixes) if is_declared(entry.path, context.config)]
    paths = {snapshot.follow(entry): entry.path for entry in declared}
    if not paths or len(scope.telling_names) > _FEW_NAMES:
        return list(paths.values())
    names = list(map(encode, scope.telling_names))
    texts = snapshot.read(filter(None, paths), MAX_SIZE)
    return [paths[file] for file, data in texts if data and any(name in data for name in names)]


def concerns(context: Context) -> bool:
    scope = context.scope
    entries = yaml_entries(scope)
    if changes_a_link(scope) or any(entry.mode == LINK for entry in entries):
        return True
    if context.shared(naming_what_is_gone):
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
