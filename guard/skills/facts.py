"""Everything that follows from the bytes of a SKILL.md alone, worked out once for each blob."""

import json
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

from guard.findings import Edit, Problem
from guard.repo.cache import Cache
from guard.repo.snapshot import Entry, Snapshot
from guard.skills.find import MAX_SIZE

if TYPE_CHECKING:
    from guard.skills.frontmatter import SkillFile


class Facts(NamedTuple):
    """Plain data, as the cache keeps it."""

    name: str | None  # "" if the frontmatter has none, None if it could not be read
    name_place: tuple[int, int]
    description: str  # a digest
    tools: str  # `allowed-tools` as JSON, or ""
    links: list[tuple[str, int, int]]
    raised: list[tuple[str, Any]]  # rule id, and the fields of a problem

    def problems(self) -> Iterable[tuple[str, Problem]]:
        for rule, (message, hint, line, column, edits, _) in self.raised:
            yield rule, Problem(message, hint, line, column, tuple(Edit(*edit) for edit in edits) if edits else ())


def description_digest(file: "SkillFile") -> str:
    import hashlib

    return hashlib.sha256(file.text("description").encode()).hexdigest()[:16]


def granted_tools(file: "SkillFile") -> str:
    node = file.get("allowed-tools")
    return json.dumps(node.plain()) if node else ""


def _examine(data: bytes | None) -> Facts:
    from guard.skills.field_rules import FILE_RULES
    from guard.skills.frontmatter import SkillFile
    from guard.skills.links import find_links

    file = SkillFile(data)
    return Facts(
        name=file.name,
        name_place=file.place("name"),
        description=description_digest(file),
        tools=granted_tools(file),
        links=list(find_links(file.source, file.body_start)),
        raised=[(rule.id, problem) for rule in FILE_RULES for problem in rule.check(file)],
    )


class Examiner:
    """Facts about a snapshot's files. A file that git has not hashed is always read afresh."""

    def __init__(self, snapshot: Snapshot, remember: bool = True) -> None:
        self._snapshot = snapshot
        self._cache = Cache(snapshot.repo, "skill", remember)
        self._known: dict[str, Facts] = {}  # by blob id or, without one, by path

    def facts(self, files: Iterable[Entry]) -> dict[Entry, Facts]:
        keys = {file: file.oid or "/" + file.path for file in files}
        wanted = {key: file for file, key in keys.items() if key not in self._known}
        if wanted:
            self._known |= {oid: Facts(*value) for oid, value in self._cache.values(wanted).items()}
            fresh = []
            missing = [file for key, file in wanted.items() if key not in self._known]
            for file, data in self._snapshot.read(missing, MAX_SIZE):
                self._known[keys[file]] = facts = _examine(data)
                if file.oid:
                    fresh.append((file.oid, facts.name or "", facts))
            self._cache.store(fresh)
        return {file: self._known[key] for file, key in keys.items()}

    def names(self, files: list[Entry]) -> list[str]:
        """The files' names, which is much less work than their facts."""
        labels = self._cache.labels(file.oid for file in files if file.oid not in self._known)
        rest = self.facts(file for file in files if file.oid not in labels)
        return [labels[file.oid] if file.oid in labels else rest[file].name or "" for file in files]
