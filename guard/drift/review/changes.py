"""What a change does to each skill that it touches."""

from typing import NamedTuple

from guard.config.context import Context
from guard.core.paths import join
from guard.core.text import decode
from guard.drift import find
from guard.drift.blurbs import Blurb, blurb
from guard.drift.compare import ADDED, CHANGED, REMOVED, Drift, compare
from guard.drift.earlier import earlier_skills
from guard.drift.files import inside
from guard.drift.locking.pins import is_pinned
from guard.drift.locking.reading import pins_in
from guard.drift.records import Skill, read_skills, records
from guard.drift.review.hosts import changed_hosts
from guard.skills.digests import BlobIds
from guard.skills.examiner import Examiner
from guard.skills.find import MAX_SIZE, SKILL_FILE, Skills, is_skill_file, skills_of

_DECLARATIONS = (b"allowed-tools", b"hooks", b"!`", b"```!")


class SkillChange(NamedTuple):
    drift: Drift
    before: Blurb | None
    after: Blurb | None
    files: dict[str, str]  # whether each file that differs is changed, added or removed, by its path in the skill
    is_unreadable: bool = False  # a lenient client may still load it, with powers that guard cannot tell


def skill_changes(context: Context, examiner: Examiner) -> list[SkillChange]:
    now = find.with_excluded(context.shared(skills_of))
    then = find.with_excluded(context.shared(earlier_skills))
    folders = _shown(context, context.shared(find.affected_skills) | _naming_a_changed_file(context, now, examiner))
    old = read_skills(then, examiner, then.among(folders))
    new = read_skills(now, examiner, now.among(folders))
    drift = compare(records(then, old, lambda _: True), records(now, new, lambda _: True))
    pairs = {each.folder: (old.get(_origin(each)), new.get(each.folder)) for each in drift}
    hosts = changed_hosts(now.snapshot, pairs)
    blobs = BlobIds(now.snapshot, ([skill.main, *skill.files.values()] for skill in new.values()))
    found = []
    for each in drift:
        before, after = pairs[each.folder]
        if each.folder in hosts:
            named = hosts[each.folder]
            each = each._replace(gains=each.gains + named.gains, losses=each.losses + named.losses)
        files = {}
        if before and after:
            files = _differences(_listed(_origin(each), before, blobs), _listed(each.folder, after, blobs))
        is_unreadable = bool(after and after.facts and after.facts.name is None)
        found.append(SkillChange(each, _blurb(_origin(each), before), _blurb(each.folder, after), files, is_unreadable))
    return found


def _shown(context: Context, folders: set[str]) -> set[str]:
    """A change cannot hide a skill by excluding it, and `exclude` does not hide a pinned one."""
    sides = (context.shared(skills_of), context.shared(earlier_skills))
    hidden = {folder for folder in folders if all(side.config.hides(join(folder, SKILL_FILE)) for side in sides)}
    if not hidden:
        return folders
    pins = {pin for side in sides for pin in pins_in(find.read_lock(side.snapshot) or b"")}
    return {folder for folder in folders if folder not in hidden or is_pinned(pins, folder)}


def _naming_a_changed_file(context: Context, skills: Skills, examiner: Examiner) -> set[str]:
    """Skills that may run a changed file. Unless only SKILL.md files change, this reads all that the cache lacks."""
    paths = [path for path in context.shared(find.reached) if not is_skill_file(path)]
    if not paths:
        return set()
    clues = find.clues_to(paths)
    files = {folder: skills.snapshot.follow(entry) for folder, entry in skills.all.items()}
    wanted = set(filter(None, files.values()))
    known = examiner.recall(list(wanted))
    naming = {file for file, facts in known.items() if find.clues_in("\n".join(facts.powers.texts), clues)}
    for file, data in skills.snapshot.read(wanted - known.keys(), MAX_SIZE):
        if data and any(sign in data for sign in _DECLARATIONS) and find.clues_in(decode(data), clues):
            naming.add(file)
    return {folder for folder, file in files.items() if file in naming}


def _origin(drift: Drift) -> str:
    if drift.origin is None:
        return drift.folder
    return drift.origin


def _listed(folder: str, skill: Skill, blobs: BlobIds) -> dict[str, tuple[str, str]]:
    """Each file's mode and blob id, by its path in the skill."""
    files = {join(folder, SKILL_FILE): skill.main, **skill.files}
    return {inside(folder, path): (entry.mode, blobs.of(entry)) for path, entry in files.items()}


def _differences(old: dict[str, tuple[str, str]], new: dict[str, tuple[str, str]]) -> dict[str, str]:
    found = {name: CHANGED for name in new if name in old and old[name] != new[name]}
    found |= {name: ADDED for name in new if name not in old}
    return found | {name: REMOVED for name in old if name not in new}


def _blurb(folder: str, skill: Skill | None) -> Blurb | None:
    if not skill:
        return None
    if not skill.facts:
        return blurb(folder, None, "")
    return blurb(folder, skill.facts.name, skill.facts.summary)
