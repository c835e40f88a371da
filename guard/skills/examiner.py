"""The facts of a snapshot's skills. The reader is imported at the first miss, so a repeated check does without it."""

from collections.abc import Collection, Iterable

from guard.config.context import Context
from guard.repo.listing import Entry
from guard.repo.snapshots.snapshot import Snapshot
from guard.skills.facts import Facts, Raised, Skill, Summary, as_raised
from guard.skills.find import FACTS
from guard.skills.memo import Memo, Reading

# What a commit or an edit brings is new, so the reader is loaded anyway. It then reads this many files in the time
# that opening the cache and storing in it would take.
_FEW = 10


class Examiner:
    def __init__(self, snapshot: Snapshot, remember: bool = True, few: int = 0) -> None:
        self.reading = Reading(snapshot, remember and snapshot.repo is not None, few)
        self._memo = Memo(self.reading, FACTS, _examine, Facts.from_plain, lambda facts: _marks(facts.as_summary))

    def facts(self, files: Iterable[Entry]) -> dict[Entry, Facts]:
        return self._memo.of(files)

    def recall(self, files: list[Entry]) -> dict[Entry, Facts]:
        """Only those that need no reading."""
        return self._memo.recall(files)

    def skills(self, entries: dict[str, Entry]) -> list[Skill]:
        """Those of these folders whose SKILL.md is a file, or leads to one."""
        files = {folder: self.reading.snapshot.follow(entry) for folder, entry in entries.items()}
        known = self.facts(filter(None, files.values()))
        return [Skill(folder, file, known[file]) for folder, file in files.items() if file]

    def mentioning(self, files: list[Entry], texts: Collection[str]) -> list[Entry]:
        """At least those whose facts hold one of the texts."""
        return self._memo.mentioning(files, texts)

    def strictly(self, files: Iterable[Entry]) -> dict[Entry, list[Raised]]:
        """The problems that `--strict` adds to those in the facts."""
        return Memo(self.reading, "strict", _examine_strictly, as_raised).of(files)

    def summaries(self, files: list[Entry]) -> dict[Entry, Summary]:
        """Where the cache lacks them, that is much less work than the files' facts."""
        found = {file: facts.as_summary for file, facts in self.recall(files).items()}
        missing = [file for file in files if file not in found]
        if self.reading.remembers and len(missing) > self.reading.few:  # then it pays to read each file whole, once
            return found | {file: facts.as_summary for file, facts in self.facts(missing).items()}
        return found | self.reading.each(_summarise, missing)

    def resembling(self, files: list[Entry], summaries: Iterable[Summary]) -> list[Entry]:
        """Without the files of which the cache knows that they share no name and no description with these."""
        return self._memo.marked(files, [text for summary in summaries for text in _marks(summary)])


def _examine(data: bytes | None) -> Facts:
    from guard.skills.examine import examine

    return examine(data)


def _examine_strictly(data: bytes | None) -> list[Raised]:
    from guard.skills.examine import examine_strictly

    return examine_strictly(data)


def _summarise(_: Entry, data: bytes | None) -> Summary:
    from guard.skills.examine import summarise

    return summarise(data)


def _marks(summary: Summary) -> tuple[str, str]:
    return summary.name, summary.description


def examiner_of(context: Context) -> Examiner:
    scope = context.scope
    if scope.unedited or (scope.changes is not None and not scope.history):
        return Examiner(context.snapshot, few=_FEW)
    return Examiner(context.snapshot)
