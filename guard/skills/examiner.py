"""The facts of a snapshot's skills. The reader is imported at the first miss, so a repeated check does without it."""

import json
from collections.abc import Iterable

from guard.config.context import Context
from guard.repo.cache import Cache
from guard.repo.listing import Entry
from guard.repo.snapshots.snapshot import Snapshot
from guard.skills.facts import Facts, Raised, Skill, Summary, as_raised
from guard.skills.memo import Memo, read_each


class Examiner:
    def __init__(self, snapshot: Snapshot, remember: bool = True) -> None:
        self._snapshot = snapshot
        self._cache = Cache(snapshot.repo, "skill", remember)
        self._memo = Memo(snapshot, self._cache, _examine, Facts.from_plain, _label)
        self._remembers = remember and snapshot.repo is not None

    def facts(self, files: Iterable[Entry]) -> dict[Entry, Facts]:
        return self._memo.of(files)

    def skills(self, entries: dict[str, Entry]) -> list[Skill]:
        """Those of these folders whose SKILL.md is a file, or leads to one."""
        files = {folder: self._snapshot.follow(entry) for folder, entry in entries.items()}
        known = self.facts(filter(None, files.values()))
        return [Skill(folder, file, known[file]) for folder, file in files.items() if file]

    def strictly(self, files: Iterable[Entry]) -> dict[Entry, list[Raised]]:
        """The problems that `--strict` adds to those in the facts."""
        cache = Cache(self._snapshot.repo, "strict", self._remembers)
        return Memo(self._snapshot, cache, _examine_strictly, as_raised).of(files)

    def summaries(self, files: list[Entry]) -> dict[Entry, Summary]:
        """Much less work than the files' facts."""
        known = self._memo.known
        found = {file: known[file].as_summary for file in files if file in known}
        if len(found) == len(files):
            return found
        labels = self._cache.labels(file.oid for file in files if file not in found)
        found |= {file: Summary(*json.loads(labels[file.oid])) for file in files if file.oid in labels}
        missing = [file for file in files if file not in found]
        if self._remembers:  # then it pays to read each file whole, once
            return found | {file: facts.as_summary for file, facts in self.facts(missing).items()}
        return found | read_each(self._snapshot, _summarise, missing)


def _examine(data: bytes | None) -> Facts:
    from guard.skills.examine import examine

    return examine(data)


def _examine_strictly(data: bytes | None) -> list[Raised]:
    from guard.skills.examine import examine_strictly

    return examine_strictly(data)


def _summarise(data: bytes | None) -> Summary:
    from guard.skills.examine import summarise

    return summarise(data)


def _label(facts: Facts) -> str:
    return json.dumps(facts.as_summary)


def examiner_of(context: Context) -> Examiner:
    return Examiner(context.snapshot)
