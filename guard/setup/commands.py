"""`guard install` and `uninstall`, for a repository and its submodules. Each says what it does as it goes."""

from collections.abc import Callable, Iterator

from guard.core.errors import UsageError
from guard.core.files import relative_to
from guard.repo.git import Repo
from guard.setup.doctor import diagnose
from guard.setup.install import Installer
from guard.setup.managers import choice
from guard.setup.relatives import submodules
from guard.setup.site import Site
from guard.setup.uninstall import uninstall


class SetUp:
    """`write` is the user's consent to edits of their files. Once the steps are taken, `is_done` is the verdict."""

    def __init__(self, repo: Repo, write: bool) -> None:
        self.repo = repo
        self.write = write
        self.is_done = True

    def install(self) -> Iterator[str]:
        gap = Site(self.repo).hooks_off
        if gap:
            raise UsageError(f"{gap.problem}; run `{gap.fix}` first")
        yield from self.hooks(choice.unavoidable)
        yield from self.verdict()

    def uninstall(self) -> Iterator[str]:
        yield from uninstall(self.repo, self.write)
        yield from self._in_submodules(lambda repo: uninstall(repo, self.write))

    def hooks(self, choose: choice.Choice) -> Iterator[str]:
        """A submodule's config may be a stranger's, so there only a manager that is at work counts."""
        yield from self._hooks_of(self.repo, choose)
        yield from self._in_submodules(lambda repo: self._hooks_of(repo, choice.unavoidable))

    def verdict(self) -> Iterator[str]:
        diagnosis = diagnose(self.repo)
        if self.is_done:  # otherwise the gaps are those that the edits shown will close
            yield from diagnosis.lines(gaps_only=True)
        if diagnosis.guarded and not self.is_done:
            yield "Commits and pushes are guarded for now, but the edits above are still to be made."
        else:
            yield diagnosis.conclusion()
        self.is_done = self.is_done and diagnosis.guarded

    def _hooks_of(self, repo: Repo, choose: choice.Choice) -> Iterator[str]:
        installer = Installer(choose(Site(repo, files_only=True)), self.write)
        yield from installer.steps()
        if installer.waiting:
            self.is_done = False

    def _in_submodules(self, steps: Callable[[Repo], Iterator[str]]) -> Iterator[str]:
        for submodule in submodules(self.repo):
            yield f"In the submodule {relative_to(self.repo.root, submodule.root)}:"
            for line in steps(submodule):
                yield f"  {line}".rstrip()
