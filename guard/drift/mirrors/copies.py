"""Which folders hold copies of one skill, and what each copy consists of."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from guard.core.paths import folder_of, join
from guard.drift.files import Files, files_of, inside
from guard.drift.find import client_folder
from guard.repo.listing import LINK
from guard.skills.digests import BlobIds
from guard.skills.find import SKILL_FILE, Skills, is_skill_file

Roots = tuple[str, ...]  # folders that mirror each other, such as `.claude/skills` and `.agents/skills`
Contents = dict[str, str]  # each file's mode and blob id, by its path in the skill; empty for a missing copy


class Copy(NamedTuple):
    path: str  # where a client finds it, which may be by way of a link
    files: Files  # by their paths in the skill
    contents: Contents


def declared_groups(skills: Skills) -> list[Roots]:
    """Groups that share a folder are one."""
    groups: dict[int, Roots] = {}
    number_of: dict[str, int] = {}
    for number, roots in enumerate(skills.config.mirrors):
        touched = sorted({number_of[root] for root in roots if root in number_of})
        joined = [root for each in touched for root in groups.pop(each)]
        groups[number] = tuple(dict.fromkeys([*joined, *roots]))
        number_of |= dict.fromkeys(groups[number], number)
    return list(groups.values())


def group_of_each_root(skills: Skills) -> dict[str, Roots]:
    return {root: group for group in declared_groups(skills) for root in group}


def client_folders(skills: Skills) -> list[str]:
    paths = [*skills.all, *(link.path for link in skills.snapshot.links)]
    return sorted(set(filter(None, map(client_folder, paths))))


def parent_of(root: str) -> str:
    """The project that a client folder serves."""
    return folder_of(folder_of(root))


def sibling_groups(skills: Skills, folders: Iterable[str]) -> list[Roots]:
    """Client folders that share a parent. Of those that are declared mirrors, one stands for its group."""
    first_of = {root: group[0] for root, group in group_of_each_root(skills).items()}
    by_parent: dict[str, dict[str, str]] = defaultdict(dict)
    for root in sorted(folders):
        by_parent[parent_of(root)].setdefault(first_of.get(root, root), root)
    return [tuple(roots.values()) for roots in by_parent.values() if len(roots) > 1]


def names_below(skills: Skills, roots: Roots, start: str = "") -> set[str]:
    """The skills at or below `start` in any of the roots, by their path from there."""
    return {name for root in roots for name in _names_in(skills, root, start) if name}


def _names_in(skills: Skills, root: str, start: str) -> Iterator[str]:
    snapshot = skills.snapshot
    real = snapshot.resolve(join(root, start))
    if real is None:
        return
    for entry in snapshot.under(real):
        name = join(start, inside(real, entry.path))
        if is_skill_file(entry.path):
            yield folder_of(name)
        elif entry.mode == LINK and not skills.owner(entry.path):
            yield from (join(name, inner) for inner in _names_behind(skills, entry.path))


def _names_behind(skills: Skills, link: str) -> list[str]:
    target = skills.snapshot.resolve(link)
    if target is None or not skills.snapshot.is_folder(target):
        return []
    files = skills.snapshot.under(target)
    return [folder_of(inside(target, entry.path)) for entry in files if is_skill_file(entry.path)]


def places(skills: Skills, roots: Roots, names: Iterable[str]) -> list[list[str]]:
    """For each name, where its copies belong."""
    return [distinct(skills, [join(root, name) for root in roots]) for name in sorted(names)]


def distinct(skills: Skills, paths: list[str]) -> list[str]:
    """One of several ways to a folder, the direct one if it is there, and none to what the config excludes."""
    by_real: dict[str, str] = {}
    for path in paths:
        real = _real(skills, path)
        if (real == path or real not in by_real) and not is_hidden(skills, path):
            by_real[real] = path
    return list(by_real.values())


def is_hidden(skills: Skills, path: str) -> bool:
    return any(skills.config.hides(join(folder, SKILL_FILE)) for folder in {path, _real(skills, path)})


def is_skill(skills: Skills, path: str) -> bool:
    return skills.at(_real(skills, path)) is not None


def _real(skills: Skills, path: str) -> str:
    """A link that leaves the repository stands for itself, and so holds no skill."""
    real = skills.snapshot.resolve(path)
    if real is None:
        return path
    return real


def read_copies(skills: Skills, paths: Iterable[str]) -> dict[str, Copy]:
    found = {path: _files(skills, path) for path in paths}
    blobs = BlobIds(skills.snapshot, (files.values() for files in found.values()))
    return {
        path: Copy(path, files, {name: f"{entry.mode} {blobs.of(entry)}" for name, entry in files.items()})
        for path, files in found.items()
    }


def _files(skills: Skills, path: str) -> Files:
    folder = _real(skills, path)
    main = skills.at(folder)
    if not main:
        return {}
    files = {inside(folder, seen): entry for seen, entry in files_of(skills, folder).items()}
    return {SKILL_FILE: skills.snapshot.follow(main) or main, **files}


def contents_at(skills: Skills, paths: Iterable[str]) -> dict[str, Contents]:
    return {path: copy.contents for path, copy in read_copies(skills, paths).items()}


def disagreeing(skills: Skills, sets_of_paths: list[list[str]]) -> list[list[Copy]]:
    several = [paths for paths in sets_of_paths if len(paths) > 1]
    copies = read_copies(skills, (path for paths in several for path in paths))
    sets = ([copies[path] for path in paths] for paths in several)
    return [each for each in sets if not agree([copy.contents for copy in each])]


def agree(contents: list[Contents]) -> bool:
    return all(each == contents[0] for each in contents)


def edited(copies: Collection[Copy], before: Mapping[str, Contents]) -> list[Copy]:
    return [copy for copy in copies if copy.contents != before[copy.path]]


def source_among(copies: Collection[Copy], before: Mapping[str, Contents]) -> Copy | None:
    """The copy that holds the new edit, if that is clear."""
    changed = edited(copies, before)
    if changed and agree([copy.contents for copy in changed]):
        return changed[0]
    return None


def differences(one: Copy, other: Copy) -> list[str]:
    names = one.contents.keys() | other.contents.keys()
    return sorted(name for name in names if one.contents.get(name) != other.contents.get(name))


def blob_of(contents: Contents, name: str) -> str:
    return contents.get(name, "").partition(" ")[2]
