import pytest
from setup.hooking import use


@pytest.fixture
def published(repo):
    """A repository whose first commit is on its remote."""
    repo.save()
    repo.with_remote().git("push", "-qu", "origin", "main")
    return repo


@pytest.fixture
def new_git(published, tool):
    """The same, with a git that runs hooks from its config."""
    use(published, tool("git"))
    if "git hook list" not in published.call("git", "hook", "-h", code=None).all:
        pytest.skip("this git is older than 2.54")
    return published
