"""Putting guard into one repository's hooks, where its manager will keep it."""

import os
from collections.abc import Iterator, Sequence

from guard.core.errors import GuardError
from guard.core.text import shell_word
from guard.setup import git_config, notice, survey, worktrees
from guard.setup.editing.change import Change
from guard.setup.managers import husky, runner
from guard.setup.managers.base import Manager
from guard.setup.managers.lefthook import hooks as lefthook
from guard.setup.managers.lefthook.config import main_file
from guard.setup.proposal import proposal
from guard.setup.routes import reach_guard
from guard.setup.scripts import lines, plain, released
from guard.setup.scripts.plain import STAGES
from guard.setup.site import Site


class Installer:
    """`write` is the user's consent to edits of their files. `waiting` then says whether one was left undone."""

    def __init__(self, manager: Manager, write: bool) -> None:
        self.manager = manager
        self.write = write
        self.waiting = False

    def steps(self) -> Iterator[str]:
        manager = self.manager
        repo = manager.site.repo
        if manager.name:
            yield f"This repository uses {manager.name}."
        changes = manager.changes()
        reserved = manager.stages()
        if git_config.register(manager.site):
            yield "Registered pre-push in git's config."
        yield from self._edit(changes)
        if not self.waiting and (self.write or not manager.site.is_shared):
            yield from self._activate()
            reserved = ()
        site = Site(repo, files_only=True)  # as it is now
        if site.is_private and not site.hooks_off:
            yield from _fill_gaps(site, reserved, manager.hides_edits)
        yield from worktrees.equip_all(site)
        notice.start_watching(repo)

    def _edit(self, changes: list[Change]) -> Iterator[str]:
        site = self.manager.site
        made = []
        for change in changes:
            if change.by_hand or (self.manager.needs_consent and not self.write):
                self.waiting = True
                yield from proposal(site, change)
            else:
                yield from _make(site, change)
                made.append(site.shown(change.path))
        if made:
            yield f"Wrote {', '.join(made)}."
        if made and not site.is_shared:
            yield _how_to_share(site, made)
        if self.waiting and not self.write:
            yield "`guard init --write` makes these edits."

    def _activate(self) -> Iterator[str]:
        """If the manager fails, plain hooks can still fill in. The verdict says whether they have."""
        _make_executable(self.manager.site)
        try:
            yield from self.manager.activate(self.write)
        except GuardError as error:
            yield str(error)


def _how_to_share(site: Site, names: list[str]) -> str:
    ignored = [name for name in names if site.repo.ignored(name) and not site.tracks(name)]
    if ignored:
        return f"Teammates need these files too, but git ignores some: git add -f {' '.join(map(shell_word, ignored))}"
    return "Commit these edits, so that teammates are guarded too."


def _make_executable(site: Site) -> None:
    """A manager's own install does not always mend this."""
    for path in map(site.hook, STAGES):
        is_generated = any(manager.generated(site.read(path)) for manager in (husky, lefthook, runner))
        if is_generated and not site.is_executable(path):
            os.chmod(path, 0o755)


def _make(site: Site, change: Change) -> Iterator[str]:
    older = change.make()
    if change.keep_as:
        yield f"The hook that was at {site.shown(change.path)} still runs, and is kept as {site.shown(change.keep_as)}."
    if older:
        yield f"It had replaced guard's. The one before it no longer runs, and is kept as {site.shown(older)}."


def _fill_gaps(site: Site, reserved: Sequence[str], after_commits: bool) -> Iterator[str]:
    """Gives a plain hook to each stage where nothing else calls guard, and takes it from the others."""
    stages = list(STAGES)
    if after_commits:
        stages.append(lines.AFTER_COMMIT)
    filled = []
    for stage in stages:
        path = runner.slot(site, stage)
        script = site.read(path)
        if lefthook.generated(script) and main_file(site):
            continue
        if _runs_elsewhere(site, stage, path):
            plain.remove_all(site, site.folder, [stage])
        elif stage not in reserved or plain.is_ours(script):
            change = plain.planned(site, path, stage, pinned=True)
            if change:
                yield from _make(site, change)
            elif released.wrote(script):
                yield f"{site.shown(path)} is from an earlier guard and has been edited, so it stays as it is."
            filled.append(stage)
    if filled:
        yield f"Installed plain hooks in {site.shown(site.folder)}: {', '.join(filled)}."


def _runs_elsewhere(site: Site, stage: str, path: str) -> bool:
    """A push always gets a file, which is the only place from which git-lfs can be held back."""
    others = [route for route in survey.routes(site, stage) if route.through != site.shown(path)]
    return stage != "pre-push" and reach_guard(others)
