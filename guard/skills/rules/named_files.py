"""The rule about files that a skill names and does not have."""

import os
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from guard.core.paths import join, parents
from guard.core.rule import WARNING, Problem, Rule
from guard.core.text import quoted
from guard.repo.cache import Cache
from guard.skills.facts import Skill
from guard.skills.find import Skills, base_name, folder_of
from guard.skills.memo import Memo
from guard.skills.reading.mentions import Use
from guard.skills.targets import Targets

MISSING_FILE = Rule(
    "skill-missing-file",
    WARNING,
    """A file that the body names, in a command, a span or prose, is missing from the skill.

    Most paths in a skill belong to the user's project. So one is reported only where the skill plainly needs it:
    the skill has its top folder, or has it in another letter case, or has it on this disk but not in git, or a change
    takes it away. Examples, files that the skill is told to write, and files of another skill are left alone.
    """,
)


_SKILL_NAME = r"\b\w+(?:-\w+)+|(?<=[`*])\w+(?=[`*])|\b\w+(?= skill|'s)"


class _Fault(NamedTuple):
    message: str
    hint: str


_TAKEN = _Fault("goes with this change, but the skill still names it", "Keep the file, or change the text.")
_TAKEN_ABOVE = _Fault("leaves the project with this change, but the skill still names it", _TAKEN.hint)
_OTHER_CASE = _Fault("is in the skill only in another letter case", "Write it as the file is named.")
_NOT_IN_GIT = _Fault("is on this disk but not in git, so other clones lack it", "Add it, and let git not ignore it.")
_ABSENT = _Fault("is not in the skill", "Add the file, or mend the path.")


class NamedFiles:
    def __init__(self, skills: Skills, targets: Targets) -> None:
        self._config = skills.config
        self._snapshot = skills.snapshot
        self._targets = targets
        self._gone_names = set(map(base_name, targets.gone))
        self._uses = Memo(self._snapshot, Cache(self._snapshot.repo, "uses"), _read_uses, _as_uses)

    def missing(self, skills: list[Skill], only_if_taken: bool) -> Iterator[Problem]:
        """Few skills lack a file that could be theirs, so only those are read for how they use its name."""
        suspects = []
        for skill in skills:
            faults = {}
            if skill.facts.named and not only_if_taken:
                faults = self._lacking(skill)
            if self._gone_names:
                faults |= self._taken(skill)
            if faults:
                suspects.append((skill, faults))
        uses = self._uses.of(skill.file for skill, _ in suspects)
        for skill, faults in suspects:
            for target in skill.facts.linked:
                faults.pop(target.removeprefix("./"), None)  # a link has a rule of its own
            for use in uses[skill.file]:
                fault = faults.get(use.path)
                if fault and self._is_missed(skill, use, fault):
                    message = f"{quoted(use.path)} {fault.message}"
                    yield Problem(MISSING_FILE, message, fault.hint, use.line, use.column, path=skill.file.path)

    def _taken(self, skill: Skill) -> dict[str, _Fault]:
        gone = self._targets.gone
        faults = {}
        for name in skill.facts.named:
            if base_name(name) not in self._gone_names:
                continue
            if join(skill.folder, name) in gone:
                faults[name] = _TAKEN
            elif "/" in name and any(join(above, name) in gone for above in parents(skill.folder)):
                faults[name] = _TAKEN_ABOVE
        return faults

    def _lacking(self, skill: Skill) -> dict[str, _Fault]:
        own = self._targets.names_in(skill.folder)
        others = [name for name in skill.facts.named if name not in own]
        if not others:
            return {}
        in_lower_case = set(map(str.lower, own))
        tops = {name.partition("/")[0] for name in own}
        faults = {}
        for name in others:
            top, _, below = name.partition("/")
            if name.lower() in in_lower_case:
                faults[name] = _OTHER_CASE
            elif below and self._is_on_disk(join(skill.folder, name)):
                faults[name] = _NOT_IN_GIT
            elif top in tops and "." in below:
                faults[name] = _ABSENT
        return faults

    def _is_on_disk(self, path: str) -> bool:
        repo = self._snapshot.repo
        return repo is not None and os.access(f"{repo.root}/{path}", os.F_OK) and not self._config.scratch_root(path)

    def _is_missed(self, skill: Skill, use: Use, fault: _Fault) -> bool:
        starts = [skill.folder]
        if fault is not _TAKEN:
            if not use.passage:
                return False
            # A path may also start from the plugin's folder or the project's, or lie in another skill.
            starts += parents(skill.folder)
            starts += (join(folder_of(skill.folder), word) for word in re.findall(_SKILL_NAME, use.passage))
        return not any(self._targets.exists(join(start, use.path)) for start in starts)


def _read_uses(data: bytes | None) -> list[Use]:
    from guard.skills.reading.wording import uses  # a repeated check does without the reader

    return uses(data)


def _as_uses(plain: list[Any]) -> list[Use]:
    return list(map(Use._make, plain))
