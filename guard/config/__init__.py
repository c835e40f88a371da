"""`.guard.yaml`: what it says, once read."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from guard.errors import UsageError, reason
from guard.files import read_limited
from guard.repo.listing import Entry
from guard.repo.snapshot import Snapshot

NAME = ".guard.yaml"
MAX_SIZE = 1 << 20
SCRATCH = ".frugal-fable"

# Gitignore patterns as pathspec translates them: a regular expression, and whether it includes or takes back.
Patterns = Sequence[tuple[str, bool]]


class Config(NamedTuple):
    """Plain data, so that a hook can take it from the cache without importing a YAML or pattern library."""

    exclude: Patterns = ()
    levels: Sequence[tuple[Patterns | None, str, str, str]] = ()  # paths (None for all), rule, level, where it stands
    scratch_roots: Sequence[str] = ()
    plan_files: Patterns = ()
    mirrors: Sequence[Sequence[str]] = ()
    ignore_comments: bool = True

    @property
    def all_scratch_roots(self) -> tuple[str, ...]:
        return SCRATCH, *self.scratch_roots

    def scratch_root(self, path: str) -> str | None:
        """The outermost scratch folder that `path` is or lies in, as the path spells it."""
        lowered = f"/{path.lower()}/"
        if not self.scratch_roots and SCRATCH not in lowered:
            return None
        names = [f"/{root.lower()}/" for root in self.all_scratch_roots]
        depths = [lowered.count("/", 1, lowered.index(name) + len(name)) for name in names if name in lowered]
        return "/".join(path.split("/")[: min(depths)]) if depths else None

    def hides(self, path: str) -> bool:
        """Nothing that is excluded, or in scratch, counts as a skill or a plan."""
        return bool(self.scratch_root(path) or (self.exclude and matches(self.exclude, path)))

    def level(self, rule: str, path: str, is_folder: bool = False) -> str | None:
        """The last setting that applies."""
        for paths, named, level, _ in reversed(self.levels):
            if named == rule and (paths is None or matches(paths, path + "/" * is_folder)):
                return level
        return None


def ignore_line(root: str, is_folder: bool = True) -> str:
    """The .gitignore line for a scratch root at any depth."""
    return "**/" * ("/" in root) + root + "/" * is_folder


def matches(patterns: Patterns, path: str) -> bool:
    """As in git, the last pattern that matches decides, and one that names the path outranks one about its folder."""
    verdict, named = False, False
    for pattern, include in patterns:
        if found := re.search(pattern, path, re.DOTALL):
            exact = found.end() == len(path)
            if exact or include or not named:
                verdict, named = include, exact
    return verdict


def load(snapshot: Snapshot, cached: bool = True) -> Config:
    """The config at the snapshot's root."""
    if not (entry := snapshot.get(NAME)):
        if snapshot.get(".guard.yml"):
            raise UsageError(f".guard.yml would be ignored; rename it to {NAME}")
        return Config()
    return load_entry(snapshot, entry, cached)


def load_entry(snapshot: Snapshot, entry: Entry, cached: bool = True) -> Config:
    if not (file := snapshot.follow(entry)):
        raise UsageError(f"{NAME} is not a file of this repository")
    from guard.repo.cache import Cache

    cache = Cache(snapshot.repo if file.oid else None, "config", cached)
    if known := cache.values([file.oid]):
        return Config(*known[file.oid])
    config = _parse(snapshot.read_one(file, MAX_SIZE), NAME)
    cache.store([(file.oid, "", config)])
    return config


def load_file(path: str) -> Config:
    try:
        return _parse(read_limited(path, MAX_SIZE), path)
    except OSError as error:
        raise UsageError(f"cannot read the config: {reason(error)}") from None


def _parse(data: bytes | None, name: str) -> Config:
    from guard.config.reader import read

    if data is None:
        raise UsageError(f"{name} is larger than the limit of 1 MiB")
    return read(data, name)
