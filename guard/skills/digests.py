"""A skill's bytes in short, from git's blob ids, which are the same on every clone whatever its line ends."""

import hashlib

from guard.core.text import encode
from guard.repo.listing import Entry
from guard.skills.find import Skills

NO_FILES = "none"


def digests(skills: Skills, chosen: dict[str, Entry]) -> dict[str, tuple[str, str]]:
    """For each skill, the blob id of its SKILL.md and a digest of its other files."""
    snapshot = skills.snapshot
    groups = [[snapshot.follow(entry) or entry, *skills.files(folder)] for folder, entry in chosen.items()]
    unhashed = [entry for group in groups for entry in group if not entry.oid]
    oids = {entry.path: entry.oid for entry in snapshot.hashed(unhashed)}
    found = {}
    for folder, (main, *files) in zip(chosen, groups, strict=True):
        start = len(folder) + bool(folder)
        listing = "".join([f"{mode} {oid or oids[path]} {path[start:]}\0" for mode, oid, path in files])
        digest = hashlib.sha256(encode(listing)).hexdigest()[:40] if files else NO_FILES
        found[folder] = main.oid or oids[main.path], digest
    return found
