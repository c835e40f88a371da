"""The earlier way from the hooks to the index."""

from collections.abc import Callable
from importlib import import_module

from guard.config.loader import Loader
from guard.library.find import has_index, outdated
from guard.repo.changes import Changes
from guard.repo.git import Repo
from guard.skills.find import Skills


def prepare(repo: Repo, loader: Loader, skills: Skills, changes: Changes) -> Callable[[], None]:
    def reindex() -> None:
        folders = outdated(repo, skills, changes)
        if folders:
            import_module("guard.library.hooks").refresh(repo, loader, skills.snapshot, folders)

    return reindex


def refresh_all(repo: Repo, loader: Loader, skills: Skills) -> None:
    if skills.all or has_index(repo):
        import_module("guard.library.hooks").refresh(repo, loader, skills.snapshot, skills.all, and_known=True)
