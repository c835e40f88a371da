"""Whether a hook has anything to reindex. Every commit asks, so this module imports next to nothing of the library."""

from guard.library.index import index_file, is_present
from guard.repo.changes import Changes
from guard.repo.git import Repo
from guard.repo.scope import Scope
from guard.skills.find import Skills


def has_index(repo: Repo) -> bool:
    return is_present(index_file(repo.git_dir))


def outdated(repo: Repo, skills: Skills, changes: Changes) -> set[str]:
    """The folders of the skills that these changes affect or, where there is no index yet, of all skills."""
    if not has_index(repo):
        return set(skills.all)
    return skills.affected(Scope(skills.snapshot, changes=changes))
