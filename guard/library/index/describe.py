"""What the index keeps of a SKILL.md."""

from guard.core.text import one_line, well_formed
from guard.library.index.terms import searchable
from guard.library.rows import ARCHIVED, DEPRECATED, INDEXED, REGISTERED, Row, Searchable
from guard.skills.reading.frontmatter import SkillFile


def describe(bare: Row, data: bytes | None) -> tuple[Row, Searchable | None]:
    """`bare` has its folder's name for a name and, if the file could not be read, the reason for a problem."""
    file = SkillFile(data)
    problem = bare.problem or file.unloadable or ""
    declared_name = file.name or ""
    row = bare._replace(
        name=declared_name or well_formed(bare.name),
        state=REGISTERED if problem else _marked_state(file),
        problem=problem,
        declared_name=declared_name,
        description_digest=file.description_digest,
        tools=file.granted_tools,
        description=one_line(file.text("description")),
    )
    if problem:
        return row, None
    summary = f"{row.description} {file.text('when_to_use')}"
    return row, searchable(row.name, summary, file.body)


def _marked_state(file: SkillFile) -> str:
    marked = (file.status or "").upper()
    if marked in (DEPRECATED, ARCHIVED):
        return marked
    return INDEXED
