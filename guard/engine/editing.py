"""Checking the files that an agent has just edited, and what it is told about them."""

import os
from collections.abc import Iterable
from typing import NamedTuple

from guard.config.context import Context
from guard.core.files import relative_to
from guard.core.findings import Finding
from guard.core.paths import folder_of, with_parents
from guard.core.rule import ERROR
from guard.core.text import count, printable, shorten
from guard.engine import scopes
from guard.engine.checking import context_for, run_guards
from guard.engine.options import Options
from guard.engine.places import Place, place_of
from guard.library.find import has_index
from guard.repo.git import Repo
from guard.skills.find import is_skill_file, skills_of

_MOST_FINDINGS = 10  # all of this takes room in the agent's context
_LONGEST_LINE = 600


class Edit(NamedTuple):
    """The edited files of one repository or plain folder, once checked. Skills are known by their folders."""

    place: Place
    context: Context
    findings: list[Finding]
    sound: set[str]  # skills whose SKILL.md was deleted, or was edited and has no error
    around: set[str]  # skills of which another file was edited or deleted, with no error

    @property
    def indexed_in(self) -> Repo | None:
        """The repository whose index these skills should go to. Building a missing one would hold the agent up."""
        repo = self.place.repo
        if repo and (self.sound or self.around) and has_index(repo):
            return repo
        return None


def check(paths: list[str]) -> list[Edit]:
    """The paths are absolute, and some may be gone."""
    return [_check(place) for place in _places(paths)]


def news(edits: list[Edit]) -> str:
    """The findings in a few lines, or "" if there are none."""
    findings = [
        finding._replace(path=_from_here(edit.place.root, finding.path)) for edit in edits for finding in edit.findings
    ]
    if not findings:
        return ""
    findings.sort(key=lambda finding: finding.severity != ERROR)
    lines = [f"guard found {count(len(findings), 'problem')} in what you edited:"]
    lines += map(_line, findings[:_MOST_FINDINGS])
    if len(findings) > _MOST_FINDINGS:
        lines.append(f"... and {len(findings) - _MOST_FINDINGS:,} more; `guard check PATH` lists them all.")
    return "\n".join(lines)


def _places(paths: list[str]) -> Iterable[Place]:
    """One for each repository, since a patch may reach into a submodule."""
    places: dict[str, Place] = {}
    last_repo = None
    for path in paths:
        place = place_of(path, os.getcwd(), last_repo)
        last_repo = place.repo
        if place.root in places:
            places[place.root].named.extend(place.named)
        else:
            places[place.root] = place
    return places.values()


def _check(place: Place) -> Edit:
    present = [path for path in place.named if os.path.lexists(os.path.join(place.root, path))]
    gone = set(place.named).difference(present)
    options = Options()
    context = context_for(scopes.on_disk(place._replace(named=present), as_edit=True), options)
    findings = []
    with_errors: set[str] = set()  # the paths that have one, and every folder above them
    sound = {folder_of(path) for path in gone if is_skill_file(path)}
    if present:  # a scope of no paths would be the whole repository
        findings = run_guards(context, options.only).findings
        with_errors = with_parents(finding.path for finding in findings if finding.blocks)
        sound |= _sound_skills(context, with_errors)
    owner = context.shared(skills_of).owner
    owners = {folder for folder in map(owner, place.named) if folder is not None}
    around = owners - sound - with_errors
    # What git ignores was checked because it was named, but it stays out of the index.
    ignored = {owner(path) for path in present if context.snapshot.is_forced(path)}
    return Edit(place, context, findings, sound - ignored, around - ignored)


def _sound_skills(context: Context, with_errors: set[str]) -> set[str]:
    """Those whose SKILL.md was checked just now, with no error."""
    sound = set()
    for folder, entry in context.shared(skills_of).edited(context.scope).items():
        file = context.snapshot.follow(entry) or entry
        if with_errors.isdisjoint((folder, file.path)):
            sound.add(folder)
    return sound


def _from_here(root: str, path: str) -> str:
    """In full where the agent stands below the root or elsewhere, so that it cannot be misread."""
    absolute = os.path.join(root, path)
    if relative_to(os.getcwd(), root) is None:
        return absolute
    return relative_to(os.getcwd(), absolute) or absolute


def _line(finding: Finding) -> str:
    place = ":".join(str(part) for part in (finding.path, finding.line, finding.column) if part)
    text = f"{place}: {finding.severity}: {finding.message} [{finding.rule.id}] {finding.hint}"
    return shorten(printable(text), _LONGEST_LINE)
