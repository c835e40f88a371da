"""How changed names and descriptions affect the choice among all skills. This alone pays for the whole library."""

from typing import NamedTuple

from guard.drift.blurbs import blurbs
from guard.drift.review.changes import SkillChange
from guard.drift.review.prompts import prompts_of
from guard.drift.review.routing import Routing, routing
from guard.drift.review.twins import new_twins
from guard.skills.examiner import Examiner
from guard.skills.find import Skills


class Rivalry(NamedTuple):
    """Both by the skill's folder."""

    routing: dict[str, Routing]
    twins: dict[str, list[str]]


def rivalry(skills: Skills, examiner: Examiner, changes: list[SkillChange]) -> Rivalry:
    reworded = [change for change in changes if change.before != change.after]
    if not reworded:
        return Rivalry({}, {})
    after = blurbs(skills, examiner, skills.all)
    before = dict(after)
    for change in reworded:
        before.pop(change.drift.folder, None)
        if change.before:
            before[change.drift.folder] = change.before
    twins = new_twins(before, after, [change.drift.folder for change in reworded if change.drift.folder in after])
    prompts = prompts_of(skills)
    if not prompts:
        return Rivalry({}, twins)
    return Rivalry(routing(before, after, prompts), twins)
