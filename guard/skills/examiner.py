"""The facts of a snapshot's skills, worked out once for each blob."""

from collections.abc import Iterable, Sequence

from guard.config.context import Context
from guard.core.parallel import in_shares
from guard.repo.cache import Cache
from guard.repo.listing import Entry
from guard.repo.snapshots.snapshot import Snapshot
from guard.skills.examine import examine
from guard.skills.facts import Facts
from guard.skills.find import MAX_SIZE


class Examiner:
    """Facts about a snapshot's files. A file that git has not hashed is always read afresh."""

    def __init__(self, snapshot: Snapshot, remember: bool = True) -> None:
        self._snapshot = snapshot
        self._known: dict[str, Facts] = {}  # by blob id or, without one, by path
        self._cache = Cache(snapshot.repo, "skill", remember)

    def facts(self, files: Iterable[Entry]) -> dict[Entry, Facts]:
        keys = {file: file.oid or "/" + file.path for file in files}
        wanted = {key: file for file, key in keys.items() if key not in self._known}
        if wanted:
            self._known |= {oid: Facts(*value) for oid, value in self._cache.values(wanted).items()}
        if missing := [file for key, file in wanted.items() if key not in self._known]:

            def work(share: Sequence[Entry]) -> list[tuple[str, Facts]]:
                return [(keys[file], examine(data)) for file, data in self._snapshot.read(share, MAX_SIZE)]

            self._known.update(in_shares(work, missing))
            fresh = ((file.oid, self._known[file.oid]) for file in missing if file.oid)
            self._cache.store([(oid, facts.name or "", facts) for oid, facts in fresh])
        return {file: self._known[key] for file, key in keys.items()}

    def names(self, files: list[Entry]) -> list[str]:
        """The files' names, which is much less work than their facts."""
        labels = self._cache.labels(file.oid for file in files)
        rest = self.facts(file for file in files if file.oid not in labels)
        return [labels[file.oid] if file.oid in labels else rest[file].name or "" for file in files]


def examiner_of(context: Context) -> Examiner:
    return Examiner(context.snapshot)
