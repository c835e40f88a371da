"""What an agent sees of a skill when it chooses one."""

from typing import NamedTuple

from guard.core.paths import base_name
from guard.repo.listing import Entry
from guard.skills.examiner import Examiner
from guard.skills.find import SKILL_FILE, Skills


class Blurb(NamedTuple):
    name: str
    description: str  # on one line


def blurb(folder: str, name: str | None, description: str) -> Blurb:
    """A skill without a name goes by its folder's."""
    return Blurb(name or base_name(folder) or SKILL_FILE, description)


def blurbs(skills: Skills, examiner: Examiner, chosen: dict[str, Entry]) -> dict[str, Blurb]:
    followed = {folder: skills.snapshot.follow(entry) for folder, entry in chosen.items()}
    files = {folder: file for folder, file in followed.items() if file}
    known = examiner.summaries(list(files.values()))
    return {folder: blurb(folder, known[file].name, known[file].description) for folder, file in files.items()}
