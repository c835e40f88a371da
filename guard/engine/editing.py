"""What an agent is told about the files that it has just edited, and reindexing the skills among them."""

import os
from collections.abc import Iterable

from guard.config.context import Context
from guard.core.files import relative_to
from guard.core.findings import Finding
from guard.core.paths import is_within
from guard.core.rule import ERROR
from guard.core.text import count, printable, shorten
from guard.engine import scopes
from guard.engine.checking import context_for, run_guards
from guard.engine.options import Options
from guard.engine.scopes import Place
from guard.library.find import has_index
from guard.library.hooks import refresh_quietly
from guard.skills.find import folder_of, is_skill_file, skills_of

_MOST_FINDINGS = 10  # all of this takes room in the agent's context
_LONGEST_LINE = 600


def review(paths: list[str]) -> str:
    """The findings in a few lines, or "" if there are none. The paths are absolute, and some may be gone."""
    findings = []
    for place in _places(paths):
        findings += _check_and_reindex(place)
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
    for path in paths:
        place = scopes.place_of(path, os.getcwd())
        if place.root in places:
            places[place.root].named.extend(place.named)
        else:
            places[place.root] = place
    return places.values()


def _check_and_reindex(place: Place) -> list[Finding]:
    present = [path for path in place.named if os.path.lexists(os.path.join(place.root, path))]
    folders = {folder_of(path) for path in place.named if is_skill_file(path) and path not in present}
    if not present and not folders:
        return []
    options = Options()
    scope = scopes.on_disk(place._replace(named=present), as_edit=True)
    findings = []
    if present:
        context = context_for(scope, options)
        findings = run_guards(context, options.only).findings
        folders |= _sound_skills(context, findings)
    if folders and place.repo and has_index(place.repo):  # building one would take as long as the library is large
        refresh_quietly(place.repo, options.loader, scope.snapshot, folders)
    return [finding._replace(path=_from_here(place.root, finding.path)) for finding in findings]


def _sound_skills(context: Context, findings: list[Finding]) -> set[str]:
    """Those whose SKILL.md was checked just now, with no error. What git ignores is not indexed."""
    skills = context.shared(skills_of)
    faulty = [finding.path for finding in findings if finding.blocks]
    sound = set()
    for folder, entry in skills.edited(context.scope).items():
        if context.snapshot.is_forced(entry.path):
            continue
        file = context.snapshot.follow(entry) or entry
        if not any(path == file.path or is_within(path, folder) for path in faulty):
            sound.add(folder)
    return sound


def _from_here(root: str, path: str) -> str:
    absolute = os.path.join(root, path)
    return relative_to(os.getcwd(), absolute) or absolute


def _line(finding: Finding) -> str:
    place = ":".join(str(part) for part in (finding.path, finding.line, finding.column) if part)
    text = f"{place}: {finding.severity}: {finding.message} [{finding.rule.id}] {finding.hint}"
    return shorten(printable(text), _LONGEST_LINE)
