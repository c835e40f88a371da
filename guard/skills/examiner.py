"""The facts of a snapshot's skills, worked out once for each blob."""

import json
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from guard.config.context import Context
from guard.core.parallel import in_shares
from guard.repo.cache import Cache
from guard.repo.listing import Entry
from guard.repo.snapshots.snapshot import Snapshot
from guard.skills.facts import Facts, Summary
from guard.skills.find import MAX_SIZE

Value = TypeVar("Value")


class Examiner:
    """Facts about a snapshot's files. A file that git has not hashed is always read afresh.

    The parsers are imported at the first miss, so that a repeated check does without them.
    """

    def __init__(self, snapshot: Snapshot, remember: bool = True) -> None:
        self._snapshot = snapshot
        self._known: dict[str, Facts] = {}
        self._cache = Cache(snapshot.repo, "skill", remember)
        self._remembers = remember and snapshot.repo is not None

    def facts(self, files: Iterable[Entry]) -> dict[Entry, Facts]:
        keys = {file: _key(file) for file in files}
        wanted = {key: file for file, key in keys.items() if key not in self._known}
        if wanted:
            for oid, fields in self._cache.values(wanted).items():
                self._known[oid] = Facts.from_plain(fields)
        missing = [file for key, file in wanted.items() if key not in self._known]
        if missing:
            self._learn(missing)
        return {file: self._known[key] for file, key in keys.items()}

    def _learn(self, files: list[Entry]) -> None:
        from guard.skills.examine import examine

        fresh = self._read(examine, files)
        self._known.update((_key(file), facts) for file, facts in fresh.items())
        self._cache.store(
            [(file.oid, json.dumps(facts.as_summary), facts) for file, facts in fresh.items() if file.oid]
        )

    def summaries(self, files: list[Entry]) -> dict[Entry, Summary]:
        """Much less work than the files' facts."""
        labels = self._cache.labels(file.oid for file in files)
        found = {file: Summary(*json.loads(labels[file.oid])) for file in files if file.oid in labels}
        missing = [file for file in files if file not in found]
        if self._remembers:  # then it pays to read each file whole, once
            return found | {file: facts.as_summary for file, facts in self.facts(missing).items()}
        from guard.skills.examine import summarise

        return found | self._read(summarise, missing)

    def _read(self, work_out: Callable[[bytes | None], Value], files: list[Entry]) -> dict[Entry, Value]:
        def work(share: Sequence[Entry]) -> list[tuple[Entry, Value]]:
            return [(file, work_out(data)) for file, data in self._snapshot.read(share, MAX_SIZE)]

        return dict(in_shares(work, files))


def _key(file: Entry) -> str:
    return file.oid or "/" + file.path


def examiner_of(context: Context) -> Examiner:
    return Examiner(context.snapshot)
