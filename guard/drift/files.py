"""A skill's files as an agent finds them, with each link as what it leads to in the repository."""

from collections.abc import Iterator

from guard.config.model import LOCK_FILE
from guard.core.paths import is_within, join
from guard.repo.listing import LINK, Entry
from guard.skills.find import Skills

Files = dict[str, Entry]  # by the path under which the skill sees each


def files_of(skills: Skills, folder: str) -> Files:
    """Apart from SKILL.md. A link that leads to nothing in the repository, or back, stays a link."""
    files: Files = {}
    for entry in skills.files(folder):
        if entry.mode == LINK:
            files.update(_behind(skills, entry.path, entry))
        else:
            files[entry.path] = entry
    return files


def _behind(skills: Skills, path: str, link: Entry) -> Iterator[tuple[str, Entry]]:
    """A folder is entered once, since links to links could otherwise multiply without end."""
    entered = set()
    todo = [(path, link)]
    while todo:
        path, entry = todo.pop()
        target = None
        if entry.mode == LINK:
            target = skills.snapshot.resolve(entry.path)
        inner = []
        if target is not None and target not in entered and not is_within(entry.path, target):
            inner = [each for each in skills.snapshot.under(target) if is_lockable(skills, each)]
        if target is None or not inner:
            yield path, entry
            continue
        if skills.snapshot.is_folder(target):
            entered.add(target)
        todo += [(join(path, each.path[len(target) + 1 :]), each) for each in reversed(inner)]


def is_lockable(skills: Skills, entry: Entry) -> bool:
    """The lock cannot hold its own digest, and scratch is on no other clone."""
    return entry.path != LOCK_FILE and not skills.config.scratch_root(entry.path)


def inside(folder: str, path: str) -> str:
    """A path from the skill's folder, if it lies there."""
    if not folder:
        return path
    return path.removeprefix(folder + "/")
