"""What there is to compare about a skill: its powers and, where every byte counts, its fingerprint."""

import json
from collections.abc import Callable
from typing import NamedTuple

from guard.core.nodes import Node
from guard.drift.files import Files, files_of
from guard.drift.scripts import Scripts
from guard.repo.listing import Entry
from guard.skills.digests import BlobIds, digests
from guard.skills.examiner import Examiner
from guard.skills.facts import Facts
from guard.skills.find import Skills
from guard.skills.reading.powers import Declared, grants

TOOL = "tool"
HOOK = "hook"
COMMAND = "command"
SCRIPT = "script"


class Power(NamedTuple):
    kind: str
    value: str
    blob: str = ""  # of a script


class Fingerprint(NamedTuple):
    """Made of git's blob ids, which are the same on every clone whatever its line ends."""

    content: str
    description: str
    name: str
    files: str


class Record(NamedTuple):
    powers: frozenset[Power] = frozenset()
    is_manual: bool = False
    fingerprint: Fingerprint | None = None


NOTHING = Record()


class Skill(NamedTuple):
    """One skill of a snapshot, read."""

    main: Entry  # SKILL.md, or the file that it links to
    facts: Facts | None  # None if that link leads nowhere
    files: Files
    scripts: Files


def read_skills(skills: Skills, examiner: Examiner, chosen: dict[str, Entry]) -> dict[str, Skill]:
    mains = {folder: skills.snapshot.follow(entry) or entry for folder, entry in chosen.items()}
    known = examiner.facts(main for main in mains.values() if main.is_file)
    scripts = Scripts(skills)
    found = {}
    for folder, main in mains.items():
        facts = known.get(main)
        files = files_of(skills, folder)
        found[folder] = Skill(main, facts, files, scripts.of(folder, files, _declared(facts)))
    return found


def records(skills: Skills, read: dict[str, Skill], is_pinned: Callable[[str], bool]) -> dict[str, Record]:
    """Only a pinned skill gets a fingerprint."""
    pinned = {folder: _every_file(skills, folder, skill) for folder, skill in read.items() if is_pinned(folder)}
    needed = [list(skill.scripts.values()) for skill in read.values()]
    for folder, files in pinned.items():
        needed.append([read[folder].main, *(entry for _, entry in files)])
    blobs = BlobIds(skills.snapshot, needed)
    found = {}
    for folder, skill in read.items():
        declared = _declared(skill.facts)
        fingerprint = None
        if folder in pinned:
            fingerprint = _fingerprint(skill.facts, blobs.of(skill.main), blobs.digest(folder, pinned[folder]))
        powers = {Power(SCRIPT, path, blobs.of(entry)) for path, entry in skill.scripts.items()}
        powers.update(Power(TOOL, tool) for tool in declared.tools)
        powers.update(Power(HOOK, hook) for hook in declared.hooks)
        powers.update(Power(COMMAND, command.text) for command in declared.commands)
        found[folder] = Record(frozenset(powers), declared.is_manual, fingerprint)
    return found


def _every_file(skills: Skills, folder: str, skill: Skill) -> list[tuple[str, Entry]]:
    """The skill's own entries, links included, and then what the links lead to."""
    own = [(entry.path, entry) for entry in skills.files(folder)]
    return own + [(path, entry) for path, entry in skill.files.items() if path != entry.path]


def digest_records(skills: Skills, examiner: Examiner, chosen: dict[str, Entry]) -> dict[str, Record]:
    """What a lock of version 1 knows of each skill."""
    mains = {folder: skills.snapshot.follow(entry) for folder, entry in chosen.items()}
    known = examiner.facts(filter(None, mains.values()))
    found = {}
    for folder, digest in digests(skills, chosen).items():
        main = mains[folder]
        if main:
            facts = known[main]
            found[folder] = digest_record(_fingerprint(facts, digest.content, digest.files), facts.tools)
        else:
            found[folder] = digest_record(_fingerprint(None, digest.content, digest.files), "")
    return found


def digest_record(fingerprint: Fingerprint, tools_as_json: str) -> Record:
    """From what the index, or a lock of version 1, keeps. Of the powers they know only the tools."""
    tools = grants(Node.of(json.loads(tools_as_json or "null")))
    return Record(frozenset(Power(TOOL, tool) for tool in tools), fingerprint=fingerprint)


def _fingerprint(facts: Facts | None, content: str, files: str) -> Fingerprint:
    if facts is None:
        return Fingerprint(content, "none", "", files)
    return Fingerprint(content, facts.description, facts.name or "", files)


def _declared(facts: Facts | None) -> Declared:
    if facts is None:
        return Declared()
    return facts.powers
