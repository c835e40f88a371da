"""One hook script: making it call guard, and taking guard out of it again."""

import os
from collections.abc import Sequence

from guard.core.files import unused_name, write_atomically
from guard.core.stages import CHECK_HOOKS, REINDEX_HOOKS
from guard.core.text import encode, shell_word
from guard.setup.earlier import KEPT
from guard.setup.editing.change import Change
from guard.setup.routes import Gap, Route, reach_guard
from guard.setup.scripts import lines, released
from guard.setup.scripts.calls import Script, script_routes
from guard.setup.site import Site

STAGES = (*CHECK_HOOKS, *REINDEX_HOOKS)
LEGACY = ".legacy"  # pre-commit and prek add this to the name of a hook that they find, and run it first

_NEW = f"{lines.SHEBANG}\n{lines.MARK}\n"


def is_ours(script: str) -> bool:
    return lines.MARK in script or released.wrote(script)


def is_bare(script: str) -> bool:
    """Whether it holds nothing but what guard has written."""
    if released.wrote(script):
        return released.added_lines(script) == ""
    return all(line in ("", lines.SHEBANG, lines.MARK) for line in lines.removed(script).splitlines())


def routes(site: Site, path: str, stage: str) -> list[Route]:
    """How a hook file that git can start reaches guard."""
    script = Script.at(site, path)
    if released.wrote(script.text):
        return released.routes(site, script, stage)
    if not lines.is_shell(script.text):
        return []
    return script_routes(site, script, stage)


def cannot_start(site: Site, path: str) -> Gap | None:
    if not site.is_executable(path):
        return Gap(f"{site.shown(path)} is not executable, so it is passed over")
    first_line = site.read(path).partition("\n")[0]
    if first_line.startswith("#!") and first_line.endswith("\r") and os.name != "nt":
        fix = rf"perl -pi -e 's/\r$//' {shell_word(site.shown(os.path.realpath(path)))}"
        return Gap(f"{site.shown(path)} has Windows line ends, so it cannot be started", fix)
    return None


def planned(site: Site, path: str, stage: str, pinned: bool) -> Change | None:
    """The change after which this hook calls guard, if it needs one.

    A `pinned` script names this installation, and starts one of someone else's, which is kept whole. Any other may be
    committed: it finds guard on PATH, and is the user's own script with guard's lines, if that is for the shell.
    """
    old = site.read(path)
    is_link = os.path.islink(path)
    is_wired = reach_guard(routes(site, path, stage))
    if is_wired and site.is_executable(path) and (is_link or not is_ours(old)):
        return None
    if not os.path.lexists(path) or (is_ours(old) and not is_link):
        new = _brought_up_to_date(site, path, stage, is_wired)
        if new is None:
            return None
        new = lines.with_function(new, stage, pinned)
    elif is_wired and not is_link:
        new = old
    elif not pinned and lines.is_shell(old) and site.is_executable(path) and not is_link:
        new = lines.inserted(old, stage, chained=False)
    else:
        new = lines.with_function(lines.inserted(_NEW, stage, chained=True), stage, pinned)
        return Change(path, old, new, executable=True, keep_as=_kept(path, stage))
    if new == old and site.is_executable(path):
        return None
    return Change(path, old, new, executable=True)


def _brought_up_to_date(site: Site, path: str, stage: str, is_wired: bool) -> str | None:
    """Guard's own script, with whatever has been added to it. None if it is best left as it is."""
    script = site.read(path) or _NEW
    if released.wrote(script):
        added = released.added_lines(script)
        if added is None:
            return None
        script = _NEW + added
    elif is_wired:
        return script
    return lines.inserted(script, stage, chained=os.path.lexists(_kept(path, stage)))


def _kept(path: str, stage: str) -> str:
    return os.path.join(os.path.dirname(path), stage + KEPT)


def remove_all(site: Site, folder: str, stages: Sequence[str]) -> dict[str, str]:
    """Takes guard out of a folder's scripts. Returns what there is to say about each stage where it was."""
    notes = {}
    for stage in stages:
        for name in (stage, stage + LEGACY):
            note = _remove(site, os.path.join(folder, name), stage)
            if note is not None:
                notes[stage] = note
    return notes


def _remove(site: Site, path: str, stage: str) -> str | None:
    """Takes guard's lines out of a script. Returns what there is to say, or None if it had none."""
    if os.path.islink(path):
        return None
    script = site.read(path)
    kept = _kept(path, stage)
    has_earlier = is_ours(script) and os.path.lexists(kept)
    note = ""
    if released.wrote(script):
        added = released.added_lines(script)
        if added is None:
            copy = unused_name(lambda number: f"{path}.edited-{number}")
            write_atomically(copy, encode(script))
            note = f"{site.shown(path)} had been edited, and is kept as {site.shown(copy)}."
        script = lines.inserted(_NEW + (added or ""), stage, has_earlier)
    elif lines.removed(script) == script:
        return None
    if not is_bare(script):
        write_atomically(path, encode(lines.removed(script, has_earlier)))
        return f"{site.shown(path)} stays, with the lines that are not guard's."
    if has_earlier:
        os.replace(kept, path)
    else:
        os.unlink(path)
    return note
