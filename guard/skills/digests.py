"""A skill's bytes in short, from git's blob ids, which are the same on every clone whatever its line ends."""

import hashlib
from collections.abc import Iterable
from typing import NamedTuple

from guard.core.text import encode
from guard.repo.listing import Entry
from guard.repo.snapshots.snapshot import Snapshot
from guard.skills.find import Skills

NO_FILES = "none"


class Digests(NamedTuple):
    content: str  # the blob id of SKILL.md
    files: str  # of the other files, with each link as its text


def digests(skills: Skills, chosen: dict[str, Entry]) -> dict[str, Digests]:
    snapshot = skills.snapshot
    mains = {folder: snapshot.follow(entry) or entry for folder, entry in chosen.items()}
    others = {folder: skills.files(folder) for folder in chosen}
    blobs = BlobIds(snapshot, [mains.values(), *others.values()])
    found = {}
    for folder, main in mains.items():
        files = [(entry.path, entry) for entry in others[folder]]
        found[folder] = Digests(blobs.of(main), blobs.digest(folder, files))
    return found


class BlobIds:
    """The ids of some files. Those that git has not hashed yet are hashed in one go."""

    def __init__(self, snapshot: Snapshot, groups: Iterable[Iterable[Entry]]) -> None:
        unhashed = {entry for group in groups for entry in group if not entry.oid}
        self._hashed = {entry.path: entry.oid for entry in snapshot.hashed(list(unhashed))}

    def of(self, entry: Entry) -> str:
        return entry.oid or self._hashed[entry.path]

    def digest(self, folder: str, files: list[tuple[str, Entry]]) -> str:
        """Of files that each stand under a path in `folder`. It stays the same when the folder moves."""
        if not files:
            return NO_FILES
        start = 0
        if folder:
            start = len(folder + "/")
        listing = "".join([f"{entry.mode} {self.of(entry)} {path[start:]}\0" for path, entry in files])
        return hashlib.sha256(encode(listing)).hexdigest()[:40]
