"""Whether a scope may have made the lock, a mirror or a catalog drift. Every commit runs this, so it stays small."""

import posixpath
import re
from collections.abc import Collection

from guard.config.context import Context
from guard.config.model import LOCK_FILE, NAME
from guard.config.patterns import Patterns
from guard.core.paths import folder_of, join, parents, with_parents
from guard.core.text import decode
from guard.repo.listing import Entry
from guard.repo.snapshots.snapshot import Snapshot
from guard.skills.find import Skills, is_skill_file, skills_of

MAX_SIZE = 64 << 20  # of the lock, and of a file with a catalog
_WORD = r"[\w.-]+"
_FEW = 50  # clues that are quicker to search for than a text is to split


def with_excluded(skills: Skills) -> Skills:
    return Skills(skills.snapshot, skills.config._replace(exclude=Patterns()))


def own_skills(context: Context) -> Skills:
    """The repository's skills, to which naming an excluded path adds none."""
    if context.config.named:
        return Skills(context.snapshot, context.config._replace(named=()))
    return context.shared(skills_of)


def links_to(snapshot: Snapshot, paths: Collection[str]) -> set[str]:
    """The links that lead to one of the paths or to a folder around one, also by way of other links."""
    waiting = {link.path: _ends(snapshot, link) for link in snapshot.links}
    found: set[str] = set()
    fresh = set(paths)
    while fresh and waiting:
        around = with_parents(fresh) - {""}
        fresh = {
            link
            for link, ends in waiting.items()
            if any(end in around or not fresh.isdisjoint(parents(end)) for end in ends)
        }
        found |= fresh
        waiting = {link: ends for link, ends in waiting.items() if link not in fresh}
    return found


def _ends(snapshot: Snapshot, link: Entry) -> list[str]:
    """Where a link points as it is written, and where it ends up."""
    written = posixpath.normpath(join(folder_of(link.path), snapshot.target(link)))
    return [written, snapshot.resolve(link.path) or written]


def reached(context: Context) -> set[str]:
    """The paths in scope and, for a change, the links to them."""
    scope = context.scope
    if scope.changes is None:
        return {entry.path for entry in scope.entries}
    return links_to(scope.snapshot, scope.changes).union(scope.changes)


def affected_skills(context: Context) -> set[str]:
    """Also those that the config excludes, since a pin may hold them. Not those that git ignores."""
    skills = with_excluded(context.shared(skills_of))
    folders = skills.affected(context.scope)
    for path in context.shared(reached):
        if not context.scope.touches(path):
            owner = skills.owner(path)
            if owner is not None:
                folders.add(owner)
    return {folder for folder in folders if not context.snapshot.is_forced(folder)}


def clues_to(paths: Collection[str]) -> set[str]:
    """A text that names one of these files has the last word of its name or, in a pattern, of a folder and `/*`."""
    folders = with_parents(paths) - {""}
    return set(map(_last_word, paths)) | {_last_word(folder) + "/*" for folder in folders}


def _last_word(path: str) -> str:
    words: list[str] = re.findall(_WORD, path) or [path]
    return words[-1]


def clues_in(text: str, clues: set[str]) -> set[str]:
    patterns = _patterns_in(text)
    if len(clues) <= _FEW:
        return {clue for clue in clues if clue in text or clue in patterns}
    return clues.intersection(re.findall(rf"{_WORD}(?:/\*)?", f"{text}\n{patterns}"))


def _patterns_in(text: str) -> str:
    """What leads up to each `*` on its line, where `tools/run*` gives `tools/*` and `run`. Most of a lock has none."""
    *before_a_star, _ = text.split("*")
    starts = "".join(piece[piece.rfind("\n") + 1 :] + "*\n" for piece in before_a_star)
    return re.sub(r"[/\\]{1,2}([\w.-]*)\*", r"/* \1", starts)


def read_lock(snapshot: Snapshot) -> bytes | None:
    """None unless the lock is a file within the limit."""
    entry = snapshot.get(LOCK_FILE)
    if not entry or not entry.is_file:
        return None
    return snapshot.read_one(entry, MAX_SIZE)


def lock_bytes(context: Context) -> bytes | None:
    return read_lock(context.snapshot)


def clues_in_lock(context: Context) -> set[str]:
    """The clues to those files in scope that a skill elsewhere may run."""
    return clues_in(decode(context.shared(lock_bytes) or b""), clues_to(context.shared(reached)))


def concerns_lock(context: Context) -> bool:
    scope = context.scope
    if not context.snapshot.get(LOCK_FILE):
        return LOCK_FILE in scope.deleted
    if scope.changes is None or scope.touches(LOCK_FILE) or scope.touches(NAME):
        return True
    return bool(context.shared(affected_skills) or context.shared(clues_in_lock))


def client_folder(path: str) -> str | None:
    """The folder such as `.claude/skills` that a path is, or lies in."""
    if "/." not in "/" + path:
        return None
    found = re.match(r"(?s)(?:.*/)?\.[^/]+/skills(?=/|$)", path)
    return found[0] if found else None


def concerns_mirrors(context: Context) -> bool:
    if context.scope.is_whole:
        return True
    paths = context.shared(reached)
    if not context.config.mirrors:
        return any(map(client_folder, paths))
    if NAME in paths or context.shared(affected_skills):
        return True
    # A link to a skill's folder may have come or gone.
    folders = with_parents(paths)
    return any(root in folders for roots in context.config.mirrors for root in roots)


def catalog_files(skills: Skills) -> dict[Entry, bytes]:
    """The files of `skills.catalogs` that may hold a catalog. Of a link, the file that it leads to."""
    snapshot = skills.snapshot
    entries = filter(None, map(snapshot.get, skills.config.catalogs))
    files = set(filter(None, map(snapshot.follow, entries)))
    return {file: data for file, data in snapshot.read(files, MAX_SIZE) if data and _has_marker(data)}


def _has_marker(data: bytes) -> bool:
    return b"guard:" in data and b"catalog" in data


def catalogs_of(context: Context) -> dict[Entry, bytes]:
    return catalog_files(context.shared(own_skills))


def concerns_catalogs(context: Context) -> bool:
    scope = context.scope
    if not scope.is_whole:
        paths = context.shared(reached)
        moves_a_row = scope.changes is not None and (NAME in paths or any(map(is_skill_file, paths)))
        if not moves_a_row and paths.isdisjoint(context.config.catalogs):
            return False
    return bool(context.shared(catalogs_of))
