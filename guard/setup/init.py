"""`guard init`, `install` and `uninstall`, for a repository and its submodules. Each says what it does as it goes."""

from collections.abc import Callable, Iterator

from guard.core.errors import UsageError
from guard.core.files import relative_to
from guard.core.text import count
from guard.drift import lock
from guard.engine.options import config_loader
from guard.library.library import Library
from guard.repo.git import Repo
from guard.repo.snapshots.worktree import WorkTree
from guard.setup import install, uninstall
from guard.setup.agents import wire_agents
from guard.setup.doctor import diagnose
from guard.setup.gitignore import ignore_scratch
from guard.setup.managers import choice
from guard.setup.relatives import submodules
from guard.setup.site import Site
from guard.skills.find import LOCK_FILE, Skills


class SetUp:
    """`write` is the user's consent to edits of their files. Once the steps are taken, `is_done` is the verdict."""

    def __init__(self, repo: Repo, write: bool) -> None:
        self.repo = repo
        self.write = write
        self.is_done = True

    def init(self, with_lock: bool, with_gitignore: bool, with_agents: bool) -> Iterator[str]:
        tree = WorkTree(self.repo)
        loader = config_loader()
        config = loader.load(tree)
        yield from self._hooks(self.repo, choice.preferred)
        yield from self._in_submodules(self._plain_hooks)
        yield f"Indexed {count(Library.open(self.repo, loader).index().total, 'skill')}."
        if with_lock:
            lock.write(self.repo.root, Skills(tree, config))
            yield f"Wrote {LOCK_FILE}; commit it."
        yield from ignore_scratch(self.repo, config, with_gitignore)
        if with_agents:
            wiring = wire_agents(self.repo.root, self.write, config.clients)
            yield from wiring.lines
            self.is_done = self.is_done and wiring.is_done
        yield from self._verdict()

    def install(self) -> Iterator[str]:
        gap = Site(self.repo).hooks_off
        if gap:
            raise UsageError(f"{gap.problem}; run `{gap.fix}` first")
        yield from self._plain_hooks(self.repo)
        yield from self._in_submodules(self._plain_hooks)
        yield from self._verdict()

    def uninstall(self) -> Iterator[str]:
        yield from uninstall.uninstall(self.repo, self.write)
        yield from self._in_submodules(lambda repo: uninstall.uninstall(repo, self.write))

    def _plain_hooks(self, repo: Repo) -> Iterator[str]:
        """Also right for a submodule, whose config may be a stranger's."""
        return self._hooks(repo, choice.unavoidable)

    def _hooks(self, repo: Repo, choose: choice.Choice) -> Iterator[str]:
        installer = install.Installer(choose(Site(repo, files_only=True)), self.write)
        yield from installer.steps()
        if installer.waiting:
            self.is_done = False

    def _in_submodules(self, steps: Callable[[Repo], Iterator[str]]) -> Iterator[str]:
        for submodule in submodules(self.repo):
            yield f"In the submodule {relative_to(self.repo.root, submodule.root)}:"
            for line in steps(submodule):
                yield f"  {line}".rstrip()

    def _verdict(self) -> Iterator[str]:
        diagnosis = diagnose(self.repo)
        if self.is_done:  # otherwise the gaps are those that the edits shown will close
            yield from diagnosis.lines(gaps_only=True)
        if diagnosis.guarded and not self.is_done:
            yield "Commits and pushes are guarded for now, but the edits above are still to be made."
        else:
            yield diagnosis.conclusion()
        self.is_done = self.is_done and diagnosis.guarded
