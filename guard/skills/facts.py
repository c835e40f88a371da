"""Everything that follows from the bytes of a SKILL.md alone, worked out once for each blob."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from guard.parallel import in_shares
from guard.repo.listing import Entry
from guard.repo.snapshot import Snapshot
from guard.skills.find import MAX_SIZE

if TYPE_CHECKING:
    from guard.repo.cache import Cache

_WORTH_CACHING = 4  # fewer files are parsed sooner than a database is opened


class Facts(NamedTuple):
    """Plain data, as the cache keeps it."""

    name: str | None  # "" if the frontmatter has none, None if it could not be read
    name_place: tuple[int, int]
    description: str  # a digest
    tools: str  # `allowed-tools` as JSON, or ""
    links: list[tuple[str, int, int]]
    raised: list[Any]  # each a rule id, then the fields of a problem


class Examiner:
    """Facts about a snapshot's files. A file that git has not hashed is always read afresh."""

    def __init__(self, snapshot: Snapshot, remember: bool = True) -> None:
        self._snapshot, self._remember = snapshot, remember
        self._known: dict[str, Facts] = {}  # by blob id or, without one, by path

    @cached_property
    def _cache(self) -> "Cache":
        from guard.repo.cache import Cache

        return Cache(self._snapshot.repo, "skill", self._remember)

    def facts(self, files: Iterable[Entry]) -> dict[Entry, Facts]:
        keys = {file: file.oid or "/" + file.path for file in files}
        wanted = {key: file for file, key in keys.items() if key not in self._known}
        if cached := len(wanted) >= _WORTH_CACHING:
            self._known |= {oid: Facts(*value) for oid, value in self._cache.values(wanted).items()}
        if missing := [file for key, file in wanted.items() if key not in self._known]:
            from guard.skills.examine import examine

            def work(share: Sequence[Entry]) -> list[tuple[str, Facts]]:
                return [(keys[file], examine(data)) for file, data in self._snapshot.read(share, MAX_SIZE)]

            self._known.update(in_shares(work, missing))
            if cached:
                fresh = ((file.oid, self._known[file.oid]) for file in missing if file.oid)
                self._cache.store([(oid, facts.name or "", facts) for oid, facts in fresh])
        return {file: self._known[key] for file, key in keys.items()}

    def names(self, files: list[Entry]) -> list[str]:
        """The files' names, which is much less work than their facts."""
        labels = self._cache.labels(file.oid for file in files) if len(files) >= _WORTH_CACHING else {}
        rest = self.facts(file for file in files if file.oid not in labels)
        return [labels[file.oid] if file.oid in labels else rest[file].name or "" for file in files]
