"""Bringing the catalogs of one file up to date."""

from guard.core.console import warn
from guard.core.errors import RefusedError
from guard.core.text import decode, one_line, quoted
from guard.drift.catalogs.check_catalogs import CLOSE_IT, UNCLOSED
from guard.drift.catalogs.rows import Rows
from guard.drift.catalogs.table import HEADER, Catalog, Table, catalogs_in, linked_folder, table_of
from guard.drift.earlier import in_index
from guard.drift.find import MAX_SIZE
from guard.skills.find import Skills

_CONFLICT_MARKERS = ("<<<<<<<", "|||||||", "=======", ">>>>>>>")


def rewritten(file: str, text: str, wanted: Rows) -> str:
    """All else stays byte for byte, and so does a table that is right but for its padding or order."""
    lines = text.split("\n")
    for catalog in reversed(list(catalogs_in(file, text))):
        if catalog.lines is None:
            raise RefusedError(f"line {catalog.line}: {UNCLOSED}. {CLOSE_IT}")
        table = table_of(catalog)
        rows = wanted.of(catalog, None)
        if not rows and catalog.folder:
            warn(f"{file}:{catalog.line}: there is no skill in {catalog.folder}, to which this catalog is narrowed")
        if table == Table(rows, [], has_header=True):
            continue
        _refuse_loss(catalog, table, wanted.skills)
        end = ""
        if lines[catalog.line - 1].endswith("\r"):
            end = "\r"
        # Without the blank lines, some renderers take the table and the comments for one block.
        fresh = ["", *HEADER, *rows.values(), ""]
        lines[catalog.line : catalog.line + len(catalog.lines)] = [line + end for line in fresh]
    return "\n".join(lines)


def _refuse_loss(catalog: Catalog, table: Table, skills: Skills) -> None:
    """Rows follow from the skills. Any other text between the comments is someone's work."""
    written = [line for line in table.strays if not _is_generated(catalog, line)]
    if not written:
        return
    staged = _staged_lines(skills, catalog.file)
    for line in written:
        if line not in staged:
            advice = "move it out of the catalog, or `git add` the file first"
            raise RefusedError(f"the catalog holds text that git does not have, such as {quoted(line)}; {advice}")


def _is_generated(catalog: Catalog, line: str) -> bool:
    return line in HEADER or line.startswith(_CONFLICT_MARKERS) or linked_folder(catalog, line) is not None


def _staged_lines(skills: Skills, file: str) -> set[str]:
    index = in_index(skills).snapshot
    entry = index.get(file)
    if not entry:
        return set()
    return set(map(one_line, decode(index.read_one(entry, MAX_SIZE) or b"").split("\n")))
