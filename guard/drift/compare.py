"""How two sets of skills differ."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple

from guard.core.paths import base_name, is_within, join
from guard.core.text import encode
from guard.drift.files import inside
from guard.drift.records import COMMAND, HOOK, NOTHING, SCRIPT, TOOL, Power, Record
from guard.skills.digests import NO_FILES

ADDED = "added"
REMOVED = "removed"
RENAMED = "renamed"
CHANGED = "changed"
CHANGES = ("content", "description", "allowed-tools", "files")

AUTO_INVOCATION = "auto-invocation"
KINDS = (TOOL, HOOK, COMMAND, AUTO_INVOCATION, SCRIPT)  # in the order in which they are told


class Delta(NamedTuple):
    """Something that a skill gains or loses."""

    kind: str
    value: str
    is_edit: bool = False  # a script that was there before, with other bytes
    in_script: bool = False  # a host that a script names, and not only the text


class Drift(NamedTuple):
    folder: str
    kind: str
    changes: tuple[str, ...] = ()
    origin: str | None = None  # the folder that a renamed skill had
    gains: tuple[Delta, ...] = ()
    losses: tuple[Delta, ...] = ()

    @property
    def path(self) -> str:
        return self.folder or "."

    def to_json(self) -> dict[str, object]:
        fields: dict[str, object] = {"path": self.path, "kind": self.kind}
        if self.origin is not None:
            fields["from"] = self.origin or "."
        return fields | {"changes": list(self.changes)}


_UNASKED = Delta(AUTO_INVOCATION, "the model may invoke it unasked")


def compare(old: dict[str, Record], new: dict[str, Record]) -> list[Drift]:
    """A skill of which there is nothing to record can come and go."""
    removed = {folder: old[folder] for folder in sorted(old.keys() - new.keys()) if old[folder] != NOTHING}
    added = {folder: new[folder] for folder in sorted(new.keys() - old.keys()) if new[folder] != NOTHING}
    drift = []
    for folder in old.keys() & new.keys():
        if old[folder] != new[folder]:
            drift.append(_between(folder, old[folder], new[folder]))
    for folder, origin in _take_moves(removed, added).items():
        moved = _between(folder, _moved(old[origin], origin, folder), new[folder])
        drift.append(moved._replace(kind=RENAMED, origin=origin))
    for folder, record in removed.items():
        drift.append(Drift(folder, REMOVED, losses=_in_order(_gained(NOTHING, record))))
    for folder, record in added.items():
        drift.append(Drift(folder, ADDED, gains=_in_order(_gained(NOTHING, record))))
    return by_path(drift)


def by_path(drift: Iterable[Drift]) -> list[Drift]:
    return sorted(drift, key=lambda each: encode(each.folder))


def _between(folder: str, old: Record, new: Record) -> Drift:
    gains = _gained(old, new)
    losses = [loss for loss in _gained(new, old) if not loss.is_edit]
    if old.is_manual and not new.is_manual:
        gains.append(_UNASKED)
    if new.is_manual and not old.is_manual:
        losses.append(_UNASKED)
    changes = _changes(old, new, {delta.kind for delta in gains + losses})
    return Drift(folder, CHANGED, changes, None, _in_order(gains), _in_order(losses))


def _gained(old: Record, new: Record) -> list[Delta]:
    had = {(power.kind, power.value) for power in old.powers}
    return [Delta(power.kind, power.value, (power.kind, power.value) in had) for power in new.powers - old.powers]


def _in_order(deltas: list[Delta]) -> tuple[Delta, ...]:
    return tuple(sorted(deltas, key=lambda delta: (KINDS.index(delta.kind), delta.is_edit, delta.value)))


def _changes(old: Record, new: Record, kinds: set[str]) -> tuple[str, ...]:
    """`kinds` are those of the powers that differ. Without fingerprints, they are all that there is to go by."""
    found = set()
    if TOOL in kinds:
        found.add("allowed-tools")
    if SCRIPT in kinds:
        found.add("files")
    if kinds - {SCRIPT}:
        found.add("content")
    before, after = old.fingerprint, new.fingerprint
    if before and after:
        if before.content != after.content or before.name != after.name:
            found.add("content")
        if before.description != after.description:
            found.add("description")
        if before.files != after.files:
            found.add("files")
    return tuple(change for change in CHANGES if change in found)


def _moved(record: Record, origin: str, folder: str) -> Record:
    """With the skill's own scripts where they are after a move."""
    powers = set()
    for power in record.powers:
        if power.kind == SCRIPT and is_within(power.value, origin):
            power = power._replace(value=join(folder, inside(origin, power.value)))
        powers.add(power)
    return record._replace(powers=frozenset(powers))


def _same_content(folder: str, record: Record) -> Hashable:
    return record.fingerprint and record.fingerprint.content


def _same_name(folder: str, record: Record) -> Hashable:
    if record.fingerprint:
        return record.fingerprint.name
    return base_name(folder)


def _same_files(folder: str, record: Record) -> Hashable:
    if not record.fingerprint:
        scripts = [power for power in record.powers if power.kind == SCRIPT]
        return frozenset(Power(SCRIPT, inside(folder, script.value), script.blob) for script in scripts)
    if record.fingerprint.files == NO_FILES:
        return None
    return record.fingerprint.files


_SIGNS: tuple[Callable[[str, Record], Hashable], ...] = (_same_content, _same_name, _same_files)


def _take_moves(removed: dict[str, Record], added: dict[str, Record]) -> dict[str, str]:
    """Takes out the pairs that are one skill, by the surest sign first. Returns the origin of each new folder."""
    moves = {}
    for sign in _SIGNS:
        origins: dict[Hashable, deque[str]] = defaultdict(deque)
        for folder, record in removed.items():
            origins[sign(folder, record)].append(folder)
        for folder, record in list(added.items()):
            key = sign(folder, record)
            if key and origins[key]:
                moves[folder] = origins[key].popleft()
                del removed[moves[folder]]
                del added[folder]
    return moves
