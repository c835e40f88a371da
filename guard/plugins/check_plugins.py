"""Choosing the plugins, agents and commands that a run answers for, and running their rules."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from guard.config.context import Checked, Context
from guard.core.paths import folder_of, parents, with_parents
from guard.core.rule import Problem
from guard.core.text import quoted
from guard.plugins import model, rules
from guard.plugins.changes import compared
from guard.plugins.find import homes, paths_at_stake, wants_new_versions
from guard.plugins.layout import check_layout, skill_files
from guard.plugins.manifests import check_plugin, json_paths
from guard.plugins.marketplaces import check_marketplace
from guard.plugins.model import Plugin
from guard.plugins.prompts import Place, Prompt, own_places, plugin_places, prompts_at
from guard.plugins.tree import Tree
from guard.repo.snapshots.snapshot import Snapshot
from guard.skills.find import is_skill_file

RULES = rules.ALL


def check(context: Context) -> Checked:
    # An excluded file is not checked, but others may miss it when it goes.
    at_stake = context.shared(paths_at_stake)
    paths = [path for path in at_stake if path in context.scope.deleted or not context.config.hides(path)]
    survey = _Survey(context, context.snapshot, paths)
    problems = _answered_for(context, survey)
    if wants_new_versions(context):
        problems += _kept_versions(context)
    own_prompts = survey.prompts(own_places(survey.tree, paths))
    plugin_prompts = survey.prompts(place for plugin in survey.plugins for place in plugin_places(plugin))
    problems += _check_prompts(context, own_prompts | plugin_prompts)
    plugins = {(plugin.folder, plugin.name) for plugin in survey.plugins if survey.counts(plugin)}
    return Checked(problems, len(plugins), others=len(survey.marketplaces) + len(own_prompts))


def _answered_for(context: Context, survey: "_Survey") -> list[Problem]:
    """Those in files of the scope and, for a change, those elsewhere that were not there before it."""
    scope = context.scope
    shown = [problem for problem in survey.problems() if not context.config.hides(problem.path)]
    own = [problem for problem in shown if scope.touches(problem.path)]
    elsewhere = [problem for problem in shown if not scope.touches(problem.path)]
    if scope.changes is None or not elsewhere:
        return own
    # Their files are looked at by name, since a marketplace may not have led to them before the change.
    earlier = _Survey(context, scope.earlier, survey.paths + [problem.path for problem in elsewhere])
    old = set(earlier.problems())
    return own + [problem for problem in elsewhere if problem not in old]


def _kept_versions(context: Context) -> Iterator[Problem]:
    scope = context.scope
    for pair in compared(Tree(scope.earlier), Tree(scope.snapshot), scope.changes or (), context.config):
        version = pair.kept_version
        if version:
            message = f"the plugin has changed and is still {quoted(version.text)}, so its users get no update"
            yield version.problem(rules.VERSION_KEPT, message, "Raise the version, or remove it to follow commits.")


def _check_prompts(context: Context, prompts: set[Prompt]) -> Iterator[Problem]:
    if not prompts:
        return
    from guard.plugins.remembered import check_prompts  # the cache, which a change to no agent or command spares

    yield from check_prompts(context, prompts)


class _Survey:
    """What one snapshot holds around some paths, as far as the scope bears on it."""

    def __init__(self, context: Context, snapshot: Snapshot, paths: list[str]) -> None:
        self.scope = context.scope
        self.config = context.config
        self.tree = Tree(snapshot)
        self.paths = paths
        above, self.plugins = model.find(self.tree, paths)
        takes_away = bool(self.scope.gone)
        self.marketplaces = [each for each in above if takes_away or self._has(each.file.path)]
        self._prompts: dict[Place, set[Prompt]] = {}  # many entries of a marketplace may share one place

    def _has(self, path: str) -> bool:
        return self.scope.touches(path) and not self.config.hides(path)

    def _has_json_of(self, plugin: Plugin) -> bool:
        return any(map(self._has, json_paths(self.tree, plugin)))

    def _checks_json_of(self, plugin: Plugin) -> bool:
        """A change may break it from outside."""
        return self.scope.changes is not None or self._has_json_of(plugin)

    def counts(self, plugin: Plugin) -> bool:
        if self.config.hides(plugin.folder + "/"):
            return False
        return self._checks_json_of(plugin) or any(map(self._prompts_at, plugin_places(plugin)))

    def prompts(self, places: Iterable[Place]) -> set[Prompt]:
        """The agents and commands at these places that are in scope."""
        return {prompt for place in set(places) for prompt in self._prompts_at(place)}

    def _prompts_at(self, place: Place) -> set[Prompt]:
        if not self._may_reach(place.path):
            return set()
        if place not in self._prompts:
            self._prompts[place] = set(filter(self._has_prompt, prompts_at(self.tree, place)))
        return self._prompts[place]

    def _may_reach(self, path: str) -> bool:
        """Whether the scope can hold a prompt there. To list a folder beyond it, git may have to look at all files."""
        if self.scope.is_whole or any(map(self.scope.touches, with_parents([path]))):
            return True
        return self.tree.snapshot.resolve(path) in self._around_files_and_links

    @cached_property
    def _around_files_and_links(self) -> set[str]:
        """Of the files in scope, and of all links, since any may lead to one of those."""
        return with_parents(entry.path for entry in (*self.scope.entries, *self.tree.snapshot.links))

    def _has_prompt(self, prompt: Prompt) -> bool:
        """Its file is in scope, or a link on the way to it."""
        if self.config.hides(prompt.path) or self.config.hides(prompt.file.path):
            return False
        return any(map(self.scope.touches, [prompt.file.path, *with_parents([prompt.path])]))

    def problems(self) -> Iterator[Problem]:
        """Those that another file can cause. An agent's or a command's depend on its own text alone."""
        for marketplace in self.marketplaces:
            yield from check_marketplace(self.tree, marketplace, self.config.clients)
        for plugin in filter(self._checks_json_of, self.plugins):
            yield from check_plugin(self.tree, plugin, self.config.clients)
        yield from self._check_layouts()

    def _check_layouts(self) -> Iterator[Problem]:
        """All of a plugin's skills are looked at only if its list of them may have changed."""
        by_folder: dict[str, list[Plugin]] = {folder: [] for folder in homes(self.tree.snapshot, self.paths)}
        for plugin in self.plugins:
            if plugin.is_for_claude_code:
                by_folder.setdefault(plugin.folder, []).append(plugin)
        in_scope: dict[str, list[str]] = defaultdict(list)
        for path in self._skill_files_at_stake():
            for folder in by_folder.keys() & parents(path):
                in_scope[folder].append(path)
        for folder, plugins in by_folder.items():
            files = list(filter(self.tree.snapshot.get, in_scope[folder]))
            if any(map(self._has_json_of, plugins)):
                files = skill_files(self.tree, folder)
            yield from check_layout(self.tree, folder, plugins, files)

    def _skill_files_at_stake(self) -> list[str]:
        """Also those below one that is deleted, since they were a part of that skill and now stand alone."""
        own = list(filter(is_skill_file, self.paths))
        left = [folder_of(path) for path in own if path in self.scope.deleted]
        below = [entry.path for folder in left for entry in self.tree.snapshot.under(folder)]
        return list(dict.fromkeys([*own, *filter(is_skill_file, below)]))
