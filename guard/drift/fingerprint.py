"""What a skill consists of, in a form that can be compared, and how two sets of skills differ."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from guard.core.text import encode
from guard.skills.digests import NO_FILES, digests
from guard.skills.find import Skills

if TYPE_CHECKING:
    from guard.skills.examiner import Examiner


class Fingerprint(NamedTuple):
    """Made of git's blob ids, which are the same on every clone whatever its line ends."""

    name: str
    content: str
    description: str
    files: str
    tools: str


class Drift(NamedTuple):
    path: str
    kind: str  # added, removed, renamed or changed
    changes: tuple[str, ...] = ()
    origin: str | None = None


def fingerprints(skills: Skills, examiner: "Examiner", folders: Iterable[str] | None = None) -> dict[str, Fingerprint]:
    chosen = skills.among(folders)
    files = {folder: skills.snapshot.follow(entry) for folder, entry in chosen.items()}
    known = examiner.facts(filter(None, files.values()))
    found = {}
    for folder, (content, rest) in digests(skills, chosen).items():
        facts = known[file] if (file := files[folder]) else None
        name, description, tools = (facts.name or "", facts.description, facts.tools) if facts else ("", "none", "")
        found[folder] = Fingerprint(name, content, description, rest, tools)
    return found


def compare(old: dict[str, Fingerprint], new: dict[str, Fingerprint]) -> list[Drift]:
    removed = {path: old[path] for path in sorted(old.keys() - new.keys())}
    added = {path: new[path] for path in sorted(new.keys() - old.keys())}
    drift = [
        Drift(path, "changed", changes) for path in old.keys() & new if (changes := _changes(old[path], new[path]))
    ]
    drift += (Drift(path, "renamed", _changes(old[was], new[path]), was or ".") for was, path in _moves(removed, added))
    drift += (Drift(path, "removed") for path in removed)
    drift += (Drift(path, "added") for path in added)
    return sorted((each._replace(path=each.path or ".") for each in drift), key=lambda each: encode(each.path))


def _changes(old: Fingerprint, new: Fingerprint) -> tuple[str, ...]:
    if old == new:
        return ()
    differs = {
        "content": old[:2] != new[:2],
        "description": old.description != new.description,
        "allowed-tools": old.tools != new.tools,
        "files": old.files != new.files,
    }
    return tuple(part for part, changed in differs.items() if changed)


def _moves(removed: dict[str, Fingerprint], added: dict[str, Fingerprint]) -> Iterator[tuple[str, str]]:
    """Takes out the pairs that are one skill: by its SKILL.md, else by its name, else by its other files."""
    for field in ("content", "name", "files"):
        origins: dict[str, list[str]] = defaultdict(list)
        for path, skill in removed.items():
            origins[getattr(skill, field)].append(path)
        for path, skill in list(added.items()):
            if (key := getattr(skill, field)) not in ("", NO_FILES) and origins[key]:
                was = origins[key].pop(0)
                del removed[was], added[path]
                yield was, path
