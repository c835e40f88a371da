"""Whether a hook has anything to reindex. Every commit asks, so this module imports no other part of the library."""

import os

from guard.repo.changes import Changes
from guard.repo.git import Repo
from guard.repo.scope import Scope
from guard.skills.find import Skills


def index_file(repo: Repo) -> str:
    return os.path.join(repo.git_dir, "guard", "index.db")


def is_present(index: str) -> bool:
    """A build that failed leaves an empty file."""
    return os.path.isfile(index) and os.path.getsize(index) > 0


def has_index(repo: Repo) -> bool:
    return is_present(index_file(repo))


def outdated(repo: Repo, skills: Skills, changes: Changes) -> set[str]:
    """The folders of the skills that these changes affect or, where there is no index yet, of all skills."""
    if not has_index(repo):
        return set(skills.all)
    return skills.affected(Scope(skills.snapshot, changes=changes))
