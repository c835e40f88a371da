"""The page that a reviewer reads: gains first, then descriptions, then routing, then the rest."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

from guard.core.text import count, some
from guard.drift.compare import ADDED, AUTO_INVOCATION, CHANGED, REMOVED, RENAMED, Delta, Drift
from guard.drift.files import inside
from guard.drift.records import COMMAND, HOOK, SCRIPT, TOOL
from guard.drift.review.changes import SkillChange
from guard.drift.review.hosts import HOST
from guard.drift.review.review import Review
from guard.drift.review.styles import Item, Section, Style
from guard.plugins.changes import PluginChange

_MOST_ITEMS = 20  # of a section
_MOST_POWERS = 100  # lines of tools, of hooks or of commands
_LONG = 200  # characters of a description, past which only the part that differs is shown
_CONTEXT = 6  # words around that part

_COMMAND = "command run on loading"
_CHANGED_SCRIPT = "changed script"
_HOST_IN_SCRIPT = "host in a script"
_HOST_IN_TEXT = "host in the text"
_PLENTIFUL = (SCRIPT, _CHANGED_SCRIPT, _HOST_IN_SCRIPT, _HOST_IN_TEXT)  # these share a line
_LABELS = (TOOL, HOOK, _COMMAND, AUTO_INVOCATION, *_PLENTIFUL)


def render(review: Review, style: Style) -> list[str]:
    page = _Page(review, style)
    sections = [
        Section("Gains", page.gains()),
        Section("Plugins", _first(page.plugins(), _MOST_POWERS)),
        Section("Descriptions", _first(page.descriptions())),
        Section("Routing (by matching words, not by a model)", _first(page.routing())),
        Section("Near twins", _first(page.twins())),
        Section("Losses", _first(page.losses())),
        Section("Files", _first(page.files())),
    ]
    return list(style.lay_out(_headline(review), [section for section in sections if section.items]))


def _headline(review: Review) -> str:
    if not review.skills and review.plugins:
        return f"No skill changes, but {count(len(review.plugins), 'plugin')} to review."
    if not review.skills:
        return "No skill changes."
    kinds = Counter(change.drift.kind for change in review.skills)
    numbers = [f"{count(kinds[kind], 'skill')} {kind}" for kind in (ADDED, CHANGED, RENAMED, REMOVED) if kinds[kind]]
    gaining = sum(_gains_power(change.drift) for change in review.skills)
    if not gaining:
        return f"{', '.join(numbers)}; no new powers."
    return f"{', '.join(numbers)}; {gaining:,} with new powers."


def _gains_power(drift: Drift) -> bool:
    return any(gain.kind != HOST for gain in drift.gains)


def _first(found: Iterator[Item], most: int = _MOST_ITEMS) -> list[Item]:
    items = list(found)
    if len(items) <= most + 1:
        return items
    return [*items[:most], Item(f"... and {len(items) - most:,} more; --json lists them all")]


class _Page:
    def __init__(self, review: Review, style: Style) -> None:
        self.review = review
        self.code = style.code
        self.prose = style.prose

    def gains(self) -> list[Item]:
        gaining = [change.drift for change in self.review.skills if change.drift.gains]
        gaining.sort(key=lambda drift: not _gains_power(drift))
        if len(gaining) <= _MOST_ITEMS:
            return [Item(self._heading(drift), self._powers(drift, drift.gains)) for drift in gaining]
        items = []
        for label, holders in _holders(gaining).items():
            most = _MOST_ITEMS if label in _PLENTIFUL else _MOST_POWERS
            items += _first(self._by_holders(label, holders), most)
        return items

    def _by_holders(self, label: str, holders: dict[str, list[str]]) -> Iterator[Item]:
        """For a large change. What few skills gain comes first, so that the crowd does not hide it."""
        values = defaultdict(list)
        for value, paths in holders.items():
            values[tuple(paths)].append(self.code(value))
        for group in sorted(values, key=len):
            most = 5 if label in _PLENTIFUL else _MOST_POWERS
            yield Item(f"{label}: {some(values[group], most)} (in {some(list(map(self.code, group)), 3)})")

    def _powers(self, drift: Drift, deltas: Sequence[Delta]) -> list[str]:
        lines = []
        for label, group in groupby(deltas, _label):
            values = [self.code(_value(drift, delta)) for delta in group]
            if label in _PLENTIFUL:
                lines.append(f"{label}: {some(values, _MOST_ITEMS)}")
            else:
                lines += [f"{label}: {value}" for value in values]
        return lines

    def _heading(self, drift: Drift) -> str:
        if drift.kind == RENAMED:
            return f"{self.code(drift.path)} (was {self.code(drift.origin or '.')})"
        return self._marked(drift.path, drift.kind)

    def _marked(self, path: str, kind: str) -> str:
        if kind == CHANGED:
            return self.code(path)
        return f"{self.code(path)} ({kind})"

    def plugins(self) -> Iterator[Item]:
        for plugin in sorted(self.review.plugins, key=lambda plugin: not plugin.gains):
            details = [f"gains {power.kind}: {self.code(power.value)}" for power in plugin.gains]
            details += [f"loses {power.kind}: {self.code(power.value)}" for power in plugin.losses]
            yield Item(self._plugin_heading(plugin), details)

    def _plugin_heading(self, plugin: PluginChange) -> str:
        heading = self.code(plugin.path or plugin.name or ".")
        if plugin.same_version:
            version = self.code(plugin.version_after or "")
            return f"{heading} changes but keeps version {version}, so those who have it get no update"
        return f"{heading} ({plugin.kind})"

    def descriptions(self) -> Iterator[Item]:
        """Rewritten ones first: a new skill is read anyway."""
        for change in sorted(self.review.skills, key=lambda change: change.before is None):
            details = list(self._wording(change))
            if details:
                yield Item(self._heading(change.drift), details)

    def _wording(self, change: SkillChange) -> Iterator[str]:
        before, after = change.before, change.after
        if not after:
            return
        if not before:
            yield f"now: {self.prose(after.description or '(none)')}"
            return
        if before.name != after.name:
            yield f"name: {self.code(after.name)}, was {self.code(before.name)}"
        if before.description != after.description:
            old, new = _differing_parts(before.description, after.description)
            yield f"was: {self.prose(old or '(none)')}"
            yield f"now: {self.prose(new or '(none)')}"

    def routing(self) -> Iterator[Item]:
        for folder, routing in sorted(self.review.rivalry.routing.items()):
            line = f"{self.code(folder or '.')} loses {routing.lost} of its {count(routing.prompts, 'prompt')}"
            if routing.to:
                line += f" to {some(list(map(self.code, routing.to)))}"
            yield Item(line)

    def twins(self) -> Iterator[Item]:
        for folder, twins in self.review.rivalry.twins.items():
            others = some([self.code(twin or ".") for twin in twins])
            yield Item(f"{self.code(folder or '.')} now has nearly the same description as {others}")

    def losses(self) -> Iterator[Item]:
        for change in self.review.skills:
            drift = change.drift
            powers = [loss for loss in drift.losses if loss.kind != HOST]
            if drift.kind == REMOVED:
                yield Item(self._heading(drift))
            elif powers:
                yield Item(self._heading(drift), self._powers(drift, powers))

    def files(self) -> Iterator[Item]:
        for change in self.review.skills:
            if change.files:
                names = [self._marked(name, kind) for name, kind in change.files.items()]
                yield Item(f"{self._heading(change.drift)}: {some(names)}")
            elif change.drift.kind == RENAMED:
                yield Item(self._heading(change.drift))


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


def _differing_parts(before: str, after: str) -> tuple[str, str]:
    """Of long descriptions, without most of the words at the start and the end that they share."""
    if max(len(before), len(after)) <= _LONG:
        return before, after
    old, new = before.split(), after.split()
    start = _shared_start(old, new)
    end = _shared_start(old[start:][::-1], new[start:][::-1])
    return _cut(old, start - _CONTEXT, end - _CONTEXT), _cut(new, start - _CONTEXT, end - _CONTEXT)


def _shared_start(one: list[str], other: list[str]) -> int:
    number = 0
    while number < min(len(one), len(other)) and one[number] == other[number]:
        number += 1
    return number


def _cut(words: list[str], start: int, end: int) -> str:
    if end > 0:
        words = [*words[:-end], "..."]
    if start > 0:
        words = ["...", *words[start:]]
    return " ".join(words)
