"""What the index keeps of a SKILL.md."""

from typing import NamedTuple

from guard.core.text import one_line, well_formed
from guard.library.index.terms import Searchable, searchable
from guard.library.states import ARCHIVED, DEPRECATED, INDEXED, REGISTERED
from guard.skills.reading.frontmatter import SkillFile


class Described(NamedTuple):
    """The fields of a row that follow from the file."""

    name: str
    state: str
    problem: str
    declared_name: str
    description_digest: str
    tools: str
    description: str


def describe(data: bytes | None, folder_name: str, trouble: str) -> tuple[Described, Searchable | None]:
    """`trouble` says why the file could not be read, if it could not."""
    file = SkillFile(data)
    problem = trouble or file.unloadable or ""
    described = Described(
        name=file.name or well_formed(folder_name),
        state=REGISTERED if problem else _marked_state(file),
        problem=problem,
        declared_name=file.name or "",
        description_digest=file.description_digest,
        tools=file.granted_tools,
        description=one_line(file.text("description")),
    )
    if problem:
        return described, None
    summary = f"{described.description} {file.text('when_to_use')}"
    return described, searchable(described.name, summary, file.body)


def _marked_state(file: SkillFile) -> str:
    marked = (file.status or "").upper()
    if marked in (DEPRECATED, ARCHIVED):
        return marked
    return INDEXED
