"""Everything that a reviewer is told about one change, and its JSON."""

from collections.abc import Iterable
from typing import NamedTuple

from guard.config.context import Context
from guard.config.loader import Loader
from guard.config.patterns import Patterns
from guard.core.text import encode
from guard.drift.compare import Delta, Drift
from guard.drift.earlier import earlier_skills
from guard.drift.review.changes import SkillChange, skill_changes
from guard.drift.review.rivals import Rivalry, rivalry
from guard.plugins.changes import PluginChange, Power, plugin_changes
from guard.repo.scope import Scope
from guard.skills.examiner import Examiner
from guard.skills.find import skills_of

UNCHANGED = "unchanged"

Json = dict[str, object]


class Review(NamedTuple):
    skills: list[SkillChange]
    rivalry: Rivalry
    plugins: list[PluginChange]


def review(scope: Scope, loader: Loader) -> Review:
    context = Context(scope, loader.load(scope.snapshot), loader)
    examiner = Examiner(scope.snapshot, remember=False)
    changes = skill_changes(context, examiner)
    return Review(changes, rivalry(context.shared(skills_of), examiner, changes), _plugins(context))


def _plugins(context: Context) -> list[PluginChange]:
    scope = context.scope
    config = context.config
    if config.exclude != context.shared(earlier_skills).config.exclude:
        config = config._replace(exclude=Patterns())  # so that a change cannot hide a plugin by excluding it
    return plugin_changes(scope.earlier, scope.snapshot, scope.changes or (), config)


def to_json(found: Review) -> Json:
    bystanders = found.rivalry.routing.keys() - {change.drift.folder for change in found.skills}
    changes = found.skills + [SkillChange(Drift(folder, UNCHANGED), None, None, {}) for folder in bystanders]
    changes.sort(key=lambda change: encode(change.drift.folder))
    return {
        "version": 1,
        "skills": [_skill_json(change, found.rivalry) for change in changes],
        "plugins": [_plugin_json(plugin) for plugin in found.plugins],
    }


def _skill_json(change: SkillChange, rivals: Rivalry) -> Json:
    drift = change.drift
    fields = drift.to_json()
    before = change.before and change.before.description
    after = change.after and change.after.description
    if before != after:
        fields["description"] = {"before": before, "after": after}
    fields["gains"] = _powers_json(drift.gains)
    fields["losses"] = _powers_json(drift.losses)
    if change.is_unreadable:
        fields["unreadable"] = True
    if drift.folder in rivals.routing:
        fields["routing"] = rivals.routing[drift.folder]._asdict()
    if drift.folder in rivals.twins:
        fields["twins"] = [twin or "." for twin in rivals.twins[drift.folder]]
    return fields


def _plugin_json(plugin: PluginChange) -> Json:
    return {
        "path": plugin.path or ".",
        "name": plugin.name,
        "kind": plugin.kind,
        "version": {"before": plugin.version_before, "after": plugin.version_after},
        "same_version": plugin.same_version,
        "gains": _powers_json(plugin.gains),
        "losses": _powers_json(plugin.losses),
    }


def _powers_json(powers: Iterable[Delta | Power]) -> list[Json]:
    return [{"kind": power.kind, "value": power.value} for power in powers]
