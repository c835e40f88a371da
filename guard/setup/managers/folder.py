"""A hooks folder that `core.hooksPath` or a link names: in the working tree, or shared with other repositories."""

import os
from collections.abc import Iterator, Sequence

from guard.core.files import relative_to
from guard.core.text import shell_word
from guard.repo.git import Repo
from guard.setup.editing.change import Change
from guard.setup.managers import runner
from guard.setup.managers.base import Manager
from guard.setup.scripts import lines, plain
from guard.setup.scripts.plain import STAGES
from guard.setup.site import Site


class Folder(Manager):
    def __init__(self, site: Site) -> None:
        super().__init__(site)
        if site.is_in_tree:
            self.name = f"the hooks folder {site.shown(site.folder)}"
            self.needs_consent = self._is_the_users()
        else:
            self.name = f"the hooks folder {site.folder}, which other repositories may share"

    def _is_the_users(self) -> bool:
        scripts = [self.site.read(self.site.hook(stage)) for stage in STAGES]
        return self.site.tracks(self.site.folder) or not all(map(plain.is_bare, scripts))

    def stages(self) -> Sequence[str]:
        return STAGES

    def scripts(self) -> str:
        return self.site.folder

    def changes(self) -> list[Change]:
        travels = self._can_be_committed()
        changes = []
        for stage in STAGES:
            change = plain.planned(self.site, runner.slot(self.site, stage), stage, pinned=not travels)
            if change and (travels or not self._only_repins(change)):
                changes.append(change)
        return changes

    def _only_repins(self, change: Change) -> bool:
        """Repositories that share the folder may each have a guard of their own. Any that is still there will do."""
        pin = lines.pin_in(change.old)
        if not pin or not os.path.isdir(pin.package) or not self.site.is_executable(change.path):
            return False
        return lines.without_function(change.old) == lines.without_function(change.new)

    def activate(self, write: bool) -> Iterator[str]:
        if self.site.is_in_tree and self.site.is_off("core.filemode") and self.site.tracks(self.site.folder):
            paths = " ".join(shell_word(self.site.shown(self.site.hook(stage))) for stage in STAGES)
            yield f"Git sees no execute bits here. So that the hooks run for others: git add --chmod=+x {paths}"

    def _can_be_committed(self) -> bool:
        """Here or in another repository, such as one of dotfiles."""
        repo = Repo.find(self.site.nearest, foreign=True)
        if not repo or repo.bare:
            return False
        is_tracked = bool(repo.run("ls-files", "--", self.site.folder))
        return is_tracked or not repo.ignored(relative_to(repo.root, self.site.hook("pre-commit")) or "")
