"""The page that a reviewer reads: gains first, then descriptions, then routing, then the rest."""

from collections import Counter
from collections.abc import Iterator

from guard.core.text import count, some
from guard.drift.compare import ADDED, CHANGED, REMOVED, RENAMED
from guard.drift.review.changes import SkillChange
from guard.drift.review.gains import MOST_POWERS, gains, gains_power, told
from guard.drift.review.hosts import HOST
from guard.drift.review.review import Review
from guard.drift.review.styles import Item, Section, Style, first
from guard.plugins.changes import PluginChange

_LONG = 200  # characters of a description, past which only the part that differs is shown
_CONTEXT = 6  # words around that part


def render(review: Review, style: Style) -> list[str]:
    page = _Page(review, style)
    sections = [
        Section("Gains", gains([change.drift for change in review.skills], style)),
        Section("Cannot be read, so their powers are unknown (`guard check` says why)", first(page.unreadable())),
        Section("Plugins", first(page.plugins(), MOST_POWERS)),
        Section("Descriptions", first(page.descriptions())),
        Section("Routing (by matching words, not by a model)", first(page.routing())),
        Section("Near twins", first(page.twins())),
        Section("Losses", first(page.losses())),
        Section("Files", first(page.files())),
    ]
    return list(style.lay_out(_headline(review), [section for section in sections if section.items]))


def _headline(review: Review) -> str:
    if not review.skills and review.plugins:
        return f"No skill changes, but {count(len(review.plugins), 'plugin')} to review."
    if not review.skills:
        return "No skill changes."
    kinds = Counter(change.drift.kind for change in review.skills)
    numbers = [f"{count(kinds[kind], 'skill')} {kind}" for kind in (ADDED, CHANGED, RENAMED, REMOVED) if kinds[kind]]
    gaining = sum(gains_power(change.drift) for change in review.skills)
    unreadable = sum(change.is_unreadable for change in review.skills)
    verdicts = []
    if gaining:
        verdicts.append(f"{gaining:,} with new powers")
    if unreadable:
        verdicts.append(f"{unreadable:,} unreadable")
    return f"{', '.join(numbers)}; {', '.join(verdicts) or 'no new powers'}."


class _Page:
    def __init__(self, review: Review, style: Style) -> None:
        self.review = review
        self.style = style
        self.code = style.code
        self.prose = style.prose

    def unreadable(self) -> Iterator[Item]:
        for change in self.review.skills:
            if change.is_unreadable:
                yield Item(self.style.heading(change.drift))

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
                yield Item(self.style.heading(change.drift), details)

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
                yield Item(self.style.heading(drift))
            elif powers:
                yield Item(self.style.heading(drift), told(drift, powers, self.style))

    def files(self) -> Iterator[Item]:
        for change in self.review.skills:
            if change.files:
                names = [self.style.marked(name, kind) for name, kind in change.files.items()]
                yield Item(f"{self.style.heading(change.drift)}: {some(names)}")
            elif change.drift.kind == RENAMED:
                yield Item(self.style.heading(change.drift))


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
