"""The rule about files that a skill names and does not have."""

import os
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from guard.core.paths import folder_of, join, parents
from guard.core.rule import WARNING, Problem, Rule
from guard.core.text import quoted
from guard.repo.listing import Entry
from guard.skills.facts import Skill
from guard.skills.find import Skills
from guard.skills.memo import Reading
from guard.skills.reading.links import Use
from guard.skills.targets import Targets

MISSING_FILE = Rule(
    "skill-missing-file",
    WARNING,
    """A file that the body names, in a command, a span or prose, is missing from the skill.

    Most paths in a skill belong to the user's project. So one is reported only where the skill plainly needs it:
    the skill has its top folder, or has it in another letter case, or has it on this disk but not in git, or a change
    takes it away. Examples, files that the skill is told to write, files of another skill, and a path that is only
    listed among paths of the project are left alone.
    """,
)

_TOP_FOLDER = r"(?<![\w./}-])(?:\./)?([\w.-]+)/[\w./-]*\.[a-z]"
_SKILL_NAME = r"\b\w+(?:-\w+)+|(?<=[`*])\w+(?=[`*])|\b\w+(?= skill|'s)"


class _Fault(NamedTuple):
    message: str
    hint: str


_TAKEN = _Fault("goes with this change, but the skill still names it", "Keep the file, or change the text.")
_TAKEN_ABOVE = _Fault("leaves the project with this change, but the skill still names it", _TAKEN.hint)
_OTHER_CASE = _Fault("is in the skill only in another letter case", "Write it as the file is named.")
_NOT_IN_GIT = _Fault("is on this disk but not in git, so other clones lack it", "Add it, and let git not ignore it.")
_NOT_THERE = _Fault("is not in the skill", "Add the file, or mend the path.")


class NamedFiles:
    def __init__(self, skills: Skills, targets: Targets, reading: Reading) -> None:
        self._config = skills.config
        self._snapshot = skills.snapshot
        self._targets = targets
        self._reading = reading

    def missing(self, skills: list[Skill]) -> Iterator[Problem]:
        return self._report([(skill, self._lacking(skill) | self._taken(skill)) for skill in skills])

    def taken(self, skills: list[Skill]) -> Iterator[Problem]:
        """Only those that the change takes away."""
        return self._report([(skill, self._taken(skill)) for skill in skills])

    def _report(self, candidates: list[tuple[Skill, dict[str, _Fault]]]) -> Iterator[Problem]:
        """Few skills lack a file that could be theirs, so only those are read for how they use its name."""
        suspects = []
        for skill, faults in candidates:
            if faults:
                for target in skill.facts.linked:
                    faults.pop(target.removeprefix("./"), None)  # a link has a rule of its own
            if faults:
                suspects.append((skill, faults))
        asked: dict[Entry, set[str]] = {}
        for skill, faults in suspects:
            asked.setdefault(skill.file, set()).update(faults)
        uses = self._uses(asked)
        for skill, faults in suspects:
            for use in uses[skill.file]:
                fault = faults.get(use.path)
                if fault and self._is_missed(skill, use, fault):
                    message = f"{quoted(use.path)} {fault.message}"
                    yield Problem(MISSING_FILE, message, fault.hint, use.line, use.column, path=skill.file.path)

    def _uses(self, asked: dict[Entry, set[str]]) -> dict[Entry, list[Use]]:
        """How each file uses these of the paths that it names."""

        def read(file: Entry, data: bytes | None) -> list[Use]:
            from guard.skills.reading.wording import uses  # a repeated check does without the reader

            return uses(data, asked[file])

        keys = {file: file.oid and " ".join([file.oid, *sorted(paths)]) for file, paths in asked.items()}
        return self._reading.answers("uses", keys, read, _as_uses)

    def _taken(self, skill: Skill) -> dict[str, _Fault]:
        gone = self._targets.gone
        if not gone:
            return {}
        faults = {}
        for name in filter(self._targets.may_be_taken, skill.facts.named):
            if join(skill.folder, name) in gone:
                faults[name] = _TAKEN
            elif "/" in name and any(join(above, name) in gone for above in parents(skill.folder)):
                faults[name] = _TAKEN_ABOVE
        return faults

    def _lacking(self, skill: Skill) -> dict[str, _Fault]:
        if not skill.facts.named:
            return {}
        contents = self._targets.contents(skill.folder)
        unlisted = [name for name in skill.facts.named if name not in contents.modes]
        if not unlisted:
            return {}
        on_disk = self._names_on_disk(skill.folder)
        faults = {}
        for name in unlisted:
            top, _, below = name.partition("/")
            if name.lower() in contents.by_lower_case:
                faults[name] = _OTHER_CASE
            elif top in on_disk and self._is_left_out(join(skill.folder, name)):
                faults[name] = _NOT_IN_GIT
            elif "." in below and self._targets.has_top_folder(skill.folder, top):
                faults[name] = _NOT_THERE
        return faults

    def _names_on_disk(self, folder: str) -> list[str]:
        """Outside git, the snapshot has them all."""
        if self._snapshot.repo is None:
            return []
        try:
            return os.listdir(f"{self._snapshot.repo.root}/{folder}")
        except OSError:
            return []

    def _is_left_out(self, path: str) -> bool:
        assert self._snapshot.repo
        return os.path.isfile(f"{self._snapshot.repo.root}/{path}") and not self._config.scratch_root(path)

    def _is_missed(self, skill: Skill, use: Use, fault: _Fault) -> bool:
        starts = [skill.folder]
        if fault is not _TAKEN:
            if not use.passage or (fault is _NOT_THERE and self._is_listed_among_others(skill, use)):
                return False
            # A path may also start from the plugin's folder or the project's, or lie in another skill.
            starts += parents(skill.folder)
            names = re.findall(_SKILL_NAME, use.passage) + skill.folder.split("/")  # a plugin's main skill has its name
            starts += (join(folder_of(skill.folder), name) for name in names)
        return not any(self._targets.exists(join(start, use.path)) for start in starts)

    def _is_listed_among_others(self, skill: Skill, use: Use) -> bool:
        """A passage with paths that cannot be the skill's is about some other tree of files."""
        if use.is_asked_for:
            return False
        _, _, whole_words = use.passage.partition(" ")
        tops = re.findall(_TOP_FOLDER, whole_words)
        return not all(self._snapshot.is_folder(join(skill.folder, top)) for top in tops)


def _as_uses(plain: list[Any]) -> list[Use]:
    return list(map(Use._make, plain))
