"""Deprecating, archiving and restoring a skill, by editing `metadata.status` in its own frontmatter."""

import os

from guard.core.errors import RefusedError
from guard.core.files import write_atomically
from guard.library.index.disk import file_of, read_skill
from guard.library.index.home import Home
from guard.library.index.updating import as_skill, update_part
from guard.library.rows import Row
from guard.library.status_edit import with_status
from guard.library.updates import Skill
from guard.skills.find import SKILL_FILE


def set_status(home: Home, copies: list[Row], status: str | None) -> list[Skill]:
    """Changes every identical copy, so that mirrors stay equal. Returns the skills as they are indexed afterwards."""
    edits = {}
    for row in copies:
        data = read_skill(home, row)
        edited = data and with_status(data, status)
        if not edited:
            shown = f"{home.shown(row.path)}/{SKILL_FILE}"
            raise RefusedError(f"{shown} cannot be edited safely; run `guard check`, or set `metadata.status` by hand")
        if edited != data:
            edits[row] = edited
    for row, edited in edits.items():
        write_atomically(os.path.realpath(os.path.join(home.absolute(row.source), file_of(row))), edited)
    changed = {skill.path: skill for row in edits for skill in _reindex(home, row)}
    return [changed.get(home.shown(row.path)) or as_skill(home, row) for row in copies]


def _reindex(home: Home, row: Row) -> list[Skill]:
    return update_part(home, row.source, lambda store: {row.folder}).changed
