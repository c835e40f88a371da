import os
import shutil
import sys
from pathlib import Path

import pytest
from support import PROJECT, Sandbox, clean_env

TOOLS = [os.path.abspath(folder) for folder in os.environ.get("GUARD_TEST_TOOLS", "").split(os.pathsep) if folder]


@pytest.fixture
def folder(tmp_path):
    """A folder outside git, with a space and an accent in its name."""
    (tmp_path / "home").mkdir()
    return Sandbox(tmp_path / "café project", clean_env(tmp_path / "home") | {"GIT_CEILING_DIRECTORIES": str(tmp_path)})


@pytest.fixture
def repo(folder):
    folder.git("init", "-q", "-b", "main")
    return folder


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    """This checkout as it is now, committed in a repository of its own, as a user would clone it."""
    base = tmp_path_factory.mktemp("release")
    copy = Sandbox(base / "guard", clean_env(base))
    junk = shutil.ignore_patterns(".git", ".venv", "build", "dist", ".*_cache", "__pycache__", ".frugal-fable")
    shutil.copytree(PROJECT, copy.root, ignore=junk, dirs_exist_ok=True)
    copy.git("init", "-q", "-b", "main")
    copy.git("add", "-A")
    copy.save()
    return copy


@pytest.fixture
def under(repo, release):
    """Sets the repository up with a real runner and this project's own manifest."""

    def set_up(runner, ids=("guard", "guard-reindex")):
        caches = release.root.parent
        repo.env |= {"PRE_COMMIT_HOME": str(caches / "pre-commit"), "PREK_HOME": str(caches / "prek")}
        hooks = ", ".join(f"{{id: {each}}}" for each in ids)
        source = f"repo: {release.root}, rev: {release.git('rev-parse', 'HEAD')}"
        repo.save({".pre-commit-config.yaml": f"repos: [{{{source}, hooks: [{hooks}]}}]\n"})
        repo.call(runner, "install")
        repo.guard("init")
        return repo

    return set_up


def find_program(name, folders):
    found = shutil.which(name, path=os.pathsep.join(folders))
    if found:
        return Path(found)
    if TOOLS:
        pytest.fail(f"{name} is not in GUARD_TEST_TOOLS")
    return pytest.skip(f"needs {name}; run `.ci/tools DIR`, and set GUARD_TEST_TOOLS=DIR/bin")


@pytest.fixture
def tool():
    """Finds a program in GUARD_TEST_TOOLS, beside this Python, or on PATH."""
    return lambda name: find_program(name, [*TOOLS, os.path.dirname(sys.executable), os.environ["PATH"]])


@pytest.fixture
def client():
    """Finds an agent client in GUARD_TEST_TOOLS alone. One on PATH may be signed in to someone's account."""
    return lambda name: find_program(name, TOOLS)
