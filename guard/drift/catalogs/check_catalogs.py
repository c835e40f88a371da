"""Finding the rows of a catalog that are out of date, among those that a run answers for."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from guard.config.context import Checked, Context
from guard.config.model import NAME
from guard.core.paths import SortedPaths, folder_of
from guard.core.rule import ERROR, Problem, Rule
from guard.core.text import decode, some
from guard.drift import find
from guard.drift.catalogs.rows import Rows
from guard.drift.catalogs.table import Catalog, Table, catalogs_in, table_of
from guard.drift.earlier import earlier_skills
from guard.skills.examiner import examiner_of
from guard.skills.find import is_skill_file

out_of_date = Rule(
    "drift-catalog",
    ERROR,
    """A table of skills in a file of `skills.catalogs` is out of date.

    The table stands between the lines `<!-- guard: catalog -->` and `<!-- guard: end -->`, and `guard skills sync`
    writes it. The order of its rows, and the padding that a formatter adds, do not matter.
    """,
)
RULES = (out_of_date,)

UNCLOSED = "this catalog is never closed"
CLOSE_IT = "Put `<!-- guard: end -->` on a line of its own where the table is to end."


class Fault(NamedTuple):
    folder: str
    row: str | None
    wanted: str | None


def check(context: Context) -> Checked:
    problems: list[Problem] = []
    in_scope = set()
    for file, data in context.shared(find.catalogs_of).items():
        for catalog in catalogs_in(file.path, decode(data)):
            problems += _problems(context, catalog)
            if context.scope.touches(file.path):
                in_scope.add(file)
    return Checked(problems, others=len(in_scope))


def _problems(context: Context, catalog: Catalog) -> Iterator[Problem]:
    is_edited = context.scope.touches(catalog.file)
    if not is_edited and not _may_move_a_row(context, catalog):
        return
    if catalog.lines is None:
        if is_edited:
            yield Problem(out_of_date, UNCLOSED, CLOSE_IT, catalog.line, 1, path=catalog.file)
        return
    told = list(_in_words(context, catalog))
    if told:
        message = f"this catalog is out of date: it {'; '.join(told)}"
        hint = "Run `guard skills sync` and commit the result."
        yield Problem(out_of_date, message, hint, catalog.line, 1, path=catalog.file)


def _may_move_a_row(context: Context, catalog: Catalog) -> bool:
    """Most edits keep a skill's name and description, and need not pay for reading the table."""
    if context.scope.changes is None:
        return False
    if NAME in context.shared(find.reached):
        return True
    folders = context.shared(_edited_skills).within(catalog.folder)
    return context.shared(_rows).of(catalog, folders) != context.shared(_earlier_rows).of(catalog, folders)


def _in_words(context: Context, catalog: Catalog) -> Iterator[str]:
    table = table_of(catalog)
    earlier = _earlier_table(context, catalog, table)
    if earlier:
        faults = _new_faults(context, catalog, table, earlier)
    else:
        faults = _faults(catalog, table, context.shared(_rows), None)
    by_wording = {
        "lacks": [fault.folder for fault in faults if not fault.row],
        "has an old row for": [fault.folder for fault in faults if fault.row and fault.wanted],
        "should no longer list": [fault.folder for fault in faults if not fault.wanted],
    }
    for wording, folders in by_wording.items():
        if folders:
            yield f"{wording} {some([folder or '.' for folder in sorted(folders)])}"
    is_old_shape = earlier and (earlier.strays, earlier.has_header) == (table.strays, table.has_header)
    if is_old_shape:
        return
    if table.strays:
        yield "holds lines that are no row of a skill, or a row twice"
    elif not table.has_header and not faults:
        yield "has no table yet"


def _earlier_table(context: Context, catalog: Catalog, table: Table) -> Table | None:
    """The same catalog before the change in scope. None if there is no change, or the catalog is new."""
    changes = context.scope.changes
    if changes is None:
        return None
    if catalog.file not in changes and NAME not in changes:
        return table
    return context.shared(_earlier_tables).get((catalog.file, catalog.folder))


def _earlier_tables(context: Context) -> dict[tuple[str, str], Table]:
    """By the file, and the folder that the catalog is narrowed to."""
    tables: dict[tuple[str, str], Table] = {}
    for file, data in find.catalog_files(context.shared(earlier_skills)).items():
        for old in catalogs_in(file.path, decode(data)):
            tables.setdefault((old.file, old.folder), table_of(old))
    return tables


def _rows(context: Context) -> Rows:
    return Rows(context.shared(find.own_skills), context.shared(examiner_of))


def _earlier_rows(context: Context) -> Rows:
    return Rows(context.shared(earlier_skills), context.shared(examiner_of))


def _edited_skills(context: Context) -> SortedPaths:
    """With their mirrors, since one is listed in place of another."""
    folders = {folder_of(path) for path in context.shared(find.reached) if is_skill_file(path)}
    mirrored = [copies for folder in folders for copies in context.shared(_rows).copies_of(folder)]
    return SortedPaths(folders.union(*mirrored))


def _new_faults(context: Context, catalog: Catalog, table: Table, earlier: Table) -> list[Fault]:
    """A change answers for the rows and the skills that it edits, unless they were just as wrong before."""
    folders: set[str] | None = None
    if NAME not in context.shared(find.reached):
        folders = set(context.shared(_edited_skills).within(catalog.folder))
        folders.update(folder for folder, _ in table.rows.items() ^ earlier.rows.items())
    faults = _faults(catalog, table, context.shared(_rows), folders)
    if not faults:
        return []
    old = set(_faults(catalog, earlier, context.shared(_earlier_rows), [each.folder for each in faults]))
    return [fault for fault in faults if fault not in old]


def _faults(catalog: Catalog, table: Table, rows: Rows, folders: Iterable[str] | None) -> list[Fault]:
    wanted = rows.of(catalog, folders)
    if folders is None:
        folders = wanted.keys() | table.rows.keys()
    found = (Fault(folder, table.rows.get(folder), wanted.get(folder)) for folder in folders)
    return [fault for fault in found if fault.row != fault.wanted]
