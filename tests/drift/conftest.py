import pytest
from drift.helpers import FILES


@pytest.fixture
def locked(repo):
    """Three skills, of which kiln has a tool and a script, under a lock of powers."""
    repo.add(FILES)
    repo.lock()
    return repo


@pytest.fixture
def pinned(repo):
    """The same under a lock of every byte."""
    repo.add(FILES)
    repo.lock("--pin", ".")
    return repo
