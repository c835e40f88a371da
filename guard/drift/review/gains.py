"""How a review tells powers and hosts: by skill or, for a large change, by what is gained."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

from guard.core.text import some
from guard.drift.compare import AUTO_INVOCATION, Delta, Drift
from guard.drift.files import inside
from guard.drift.records import COMMAND, HOOK, SCRIPT, TOOL
from guard.drift.review.hosts import HOST
from guard.drift.review.styles import MOST_ITEMS, Item, Style, first

MOST_POWERS = 100  # lines of tools, of hooks or of commands

_COMMAND = "command run on loading"
_CHANGED_SCRIPT = "changed script"
_HOST_IN_SCRIPT = "host in a script"
_HOST_IN_TEXT = "host in the text"
_PLENTIFUL = (SCRIPT, _CHANGED_SCRIPT, _HOST_IN_SCRIPT, _HOST_IN_TEXT)  # these share a line
_LABELS = (TOOL, HOOK, _COMMAND, AUTO_INVOCATION, *_PLENTIFUL)


def gains(changes: list[Drift], style: Style) -> list[Item]:
    gaining = sorted((drift for drift in changes if drift.gains), key=lambda drift: not gains_power(drift))
    if len(gaining) <= MOST_ITEMS:
        return [Item(style.heading(drift), told(drift, drift.gains, style)) for drift in gaining]
    items = []
    for label, holders in _holders(gaining).items():
        most = MOST_POWERS
        if label in _PLENTIFUL:
            most = MOST_ITEMS
        items += first(_by_holders(label, holders, style), most)
    return items


def gains_power(drift: Drift) -> bool:
    return any(gain.kind != HOST for gain in drift.gains)


def told(drift: Drift, deltas: Sequence[Delta], style: Style) -> list[str]:
    lines = []
    for label, group in groupby(deltas, _label):
        values = [style.code(_value(drift, delta)) for delta in group]
        if label in _PLENTIFUL:
            lines.append(f"{label}: {some(values, MOST_ITEMS)}")
        else:
            lines += [f"{label}: {value}" for value in values]
    return lines


def _by_holders(label: str, holders: dict[str, list[str]], style: Style) -> Iterator[Item]:
    """What few skills gain comes first, so that the crowd does not hide it."""
    values = defaultdict(list)
    for value, paths in holders.items():
        values[tuple(paths)].append(style.code(value))
    for group in sorted(values, key=len):
        if label in _PLENTIFUL:
            gained = some(values[group])
        else:
            gained = some(values[group], MOST_POWERS)
        yield Item(f"{label}: {gained} (in {some(list(map(style.code, group)), 3)})")


def _holders(gaining: list[Drift]) -> dict[str, dict[str, list[str]]]:
    """By label, and then by value, the paths of the skills that gain it."""
    found: dict[str, dict[str, list[str]]] = {label: defaultdict(list) for label in _LABELS}
    for drift in gaining:
        for gain in drift.gains:
            found[_label(gain)][_value(drift, gain)].append(drift.path)
    return found


def _label(delta: Delta) -> str:
    if delta.is_edit:
        return _CHANGED_SCRIPT
    if delta.in_script:
        return _HOST_IN_SCRIPT
    return {HOST: _HOST_IN_TEXT, COMMAND: _COMMAND}.get(delta.kind, delta.kind)


def _value(drift: Drift, delta: Delta) -> str:
    if delta.kind == SCRIPT:
        return inside(drift.folder, delta.value)
    return delta.value
