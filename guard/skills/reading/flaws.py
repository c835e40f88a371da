"""What the reader of a SKILL.md found in its way. Each kind has a rule that says which clients it harms."""

from enum import Enum, auto
from typing import NamedTuple

from guard.core.edits import Edit


class Kind(Enum):
    LIMIT = auto()
    ENCODING = auto()
    BOM = auto()
    FENCE = auto()
    FENCE_SPACE = auto()
    YAML = auto()
    TAB = auto()
    REPEAT = auto()
    COLON = auto()
    COLON_IN_LINES = auto()
    STRAY_QUOTE = auto()
    FIRST_CHARACTER = auto()
    CUT = auto()


class Flaw(NamedTuple):
    kind: Kind
    line: int
    column: int
    cause: str
    hint: str
    edits: tuple[Edit, ...] = ()
