"""Telling whether a SKILL.md on disk is still the one that was indexed."""

import json
import os
import time

from guard.core.files import file_inside, read_limited
from guard.core.paths import join
from guard.library.index.home import Home
from guard.library.rows import Row
from guard.skills import MAX_SIZE, SKILL_FILE

UNSETTLED = ""  # the signature of a file that could be written again without its times changing
_LINK = "-> "
_SETTLED_NS = 2_000_000_000


def revision_of(data: bytes | None) -> str:
    if data is None:
        return ""
    import hashlib  # a twentieth of a search, which mostly goes by `signature`

    return hashlib.sha256(data).hexdigest()


def read_skill(home: Home, row: Row) -> bytes | None:
    """The SKILL.md as it is on disk now, unless a link would lead out of its repository or library."""
    path = file_inside(home.absolute(row.source), file_of(row))
    if not path:
        return None
    try:
        return read_limited(path, MAX_SIZE)
    except OSError:
        return None


def signature(path: str) -> str | None:
    """What changes whenever the file does, or None if there is no file."""
    try:
        stat = os.stat(path)
    except OSError:
        return None
    if time.time_ns() - max(stat.st_ctime_ns, stat.st_mtime_ns) <= _SETTLED_NS:  # on Windows, ctime is its creation
        return UNSETTLED
    return f"{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns} {stat.st_ino}"


def link_signature(target: str) -> str:
    """For a SKILL.md that is a link which git wrote as text. Its own times tell nothing, so it is always read."""
    return _LINK + json.dumps(target)


def is_telling(stat: str) -> bool:
    """Whether a file that still has this signature is unchanged."""
    return stat != UNSETTLED and not stat.startswith(_LINK)


def file_of(row: Row) -> str:
    """The file that was indexed, from the skill's source."""
    if row.stat.startswith(_LINK):
        return str(json.loads(row.stat.removeprefix(_LINK)))
    return join(row.folder, SKILL_FILE)


def is_unchanged(home: Home, row: Row) -> bool:
    """The file is read only if its signature does not settle it."""
    stat = signature(os.path.join(home.base, row.path, SKILL_FILE))
    if stat and stat == row.stat:
        return True
    return revision_of(read_skill(home, row)) == row.revision
