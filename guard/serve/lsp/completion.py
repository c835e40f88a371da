"""What can be written next in a plan. It goes by indents and brackets, since a half-typed plan is seldom YAML."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from guard.plans.fields import OPTIONS, PLAN, TASK, TIERS, Field

_LINE = re.compile(r"""(?P<indent> *(?P<dash>- +)?)(?:["']?(?P<key>[\w-]+)["']?:(?: +|$))?(?P<rest>.*)""")
_FLOW_TOKEN = re.compile(r"""(?<![\w-])["']?(?P<key>[\w-]+)["']?:(?!\S)|"[^"]*"|'[^']*'|(?P<mark>[\[\]{},])""")
_ID = re.compile(r"""(?:^[ -]*|[{,] *)["']?id["']?: +["']?([\w-]+)""")


class Suggestion(NamedTuple):
    label: str
    text: str  # what is written
    about: str = ""
    is_field: bool = False


class _Line(NamedTuple):
    column: int  # of what follows the indent and any dash
    starts_item: bool
    key: str | None
    rest: str

    @property
    def is_blank(self) -> bool:
        return not self.key and not self.starts_item and self.rest[:1] in ("", "#")


class _Spot(NamedTuple):
    keys: list[str]  # of the lists and mappings around the cursor, outermost first
    field: str | None  # whose value is being written


def suggestions(texts: Sequence[str], row: int, typed: str) -> list[Suggestion]:
    """`texts` are the plan's lines, and `typed` is line `row` up to the word at the cursor."""
    lines = [_split(text) for text in texts]
    lines[row] = _split(typed)
    above = _rows_above(lines, row)
    spot = _spot([lines[each].key or "" for each in above], lines[row])
    if not spot:
        return []
    is_bare_list = next((line.starts_item for line in lines if not line.is_blank), False)
    keys = spot.keys
    if is_bare_list:
        keys = ["tasks", *keys]
    if keys == ["tasks", "dependsOn"]:
        return _task_ids(texts, _siblings(lines, _row_of("dependsOn", lines, [*above, row])), "{}")
    if keys == ["tasks"] and spot.field == "dependsOn":
        return _task_ids(texts, _siblings(lines, row), "[{}]")
    fields = _fields_under(keys)
    if spot.field:
        return _values(fields.get(spot.field))
    present = {lines[each].key for each in _siblings(lines, row) if each != row}
    absent = {name: field for name, field in fields.items() if name not in present}
    return [Suggestion(name, f"{name}: ", field.about, is_field=True) for name, field in absent.items()]


def _split(text: str) -> _Line:
    found = _LINE.match(text)
    assert found
    return _Line(len(found["indent"]), bool(found["dash"]), found["key"], found["rest"])


def _rows_above(lines: list[_Line], row: int) -> list[int]:
    """The rows of the keys that this row is indented under, outermost first."""
    rows: list[int] = []
    column = lines[row].column
    for each in reversed(range(row)):
        if lines[each].key and lines[each].column < column:
            rows.insert(0, each)
            column = lines[each].column
    return rows


def _row_of(key: str, lines: list[_Line], rows: list[int]) -> int:
    return next((row for row in rows if lines[row].key == key), rows[-1])


def _spot(keys: list[str], line: _Line) -> _Spot | None:
    """None in the middle of a value or a comment."""
    if line.rest in ("", '"', "'"):
        return _Spot(keys, line.key)
    if not line.rest.startswith(("[", "{")) or " #" in line.rest:
        return None
    opened: list[str | None] = []
    field = line.key
    for token in _FLOW_TOKEN.finditer(line.rest):
        if token["mark"] in ("[", "{"):
            opened.append(field)
        elif token["mark"] in ("]", "}"):
            del opened[-1:]
        if token["mark"] or token["key"]:
            field = token["key"]
    if not opened:
        return None
    return _Spot([*keys, *filter(None, opened)], field)


def _siblings(lines: list[_Line], row: int) -> list[int]:
    """The rows of the mapping that this row belongs to."""
    column = lines[row].column
    level = [each for each, line in enumerate(lines) if each == row or (line.column <= column and not line.is_blank)]
    rows: list[int] = []
    for each in level:
        if lines[each].starts_item or lines[each].column < column:
            if each > row:
                break
            rows = []
        if lines[each].column == column:
            rows.append(each)
    return rows


def _fields_under(keys: list[str]) -> Mapping[str, Field]:
    sections = {(): PLAN, ("options",): OPTIONS, ("tasks",): TASK}
    return sections.get(tuple(keys), {})


def _values(field: Field | None) -> list[Suggestion]:
    if field is TASK["tier"]:
        return [Suggestion(tier, tier, about) for tier, about in TIERS.items()]
    if field and field.type.schema.get("type") == "boolean":
        return [Suggestion(word, word, field.about) for word in ("true", "false")]
    return []


def _task_ids(texts: Sequence[str], own_rows: list[int], form: str) -> list[Suggestion]:
    """Those of the other tasks."""
    own = {name for row in own_rows for name in _ID.findall(texts[row])[-1:]}
    names = dict.fromkeys(name for text in texts for name in _ID.findall(text))
    return [Suggestion(name, form.format(name)) for name in names if name not in own]
