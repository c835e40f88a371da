"""Deprecating, archiving and restoring a skill, by editing `metadata.status` in its own frontmatter."""

import os

from guard.core.errors import RefusedError
from guard.core.files import write_atomically
from guard.library.fetching import copies_of
from guard.library.index.disk import file_of, read_skill
from guard.library.index.indexer import Indexer
from guard.library.index.rows import Part
from guard.library.records import Skill
from guard.library.status_edit import with_status
from guard.skills.find import SKILL_FILE


def set_status(indexer: Indexer, name: str, status: str | None) -> list[Skill]:
    """Changes every identical copy, so that mirrors stay equal. Returns the skills as they are indexed afterwards."""
    home = indexer.home
    copies = copies_of(indexer, name)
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
    for row in edits:
        indexer.update_part(Part(row.source, [row.folder]))
    afterwards = indexer.read(lambda store: [store.row(row.path) for row in copies])
    return [indexer.as_skill(row) for row in afterwards if row]
