import os
import shutil
from pathlib import Path

import pytest
from support import PROJECT, Sandbox, clean_env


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


@pytest.fixture
def tool():
    """Finds a program in GUARD_TEST_TOOLS, which .ci/run fills where it can, or on PATH."""

    def find(name):
        found = shutil.which(name, path=os.pathsep.join([os.environ.get("GUARD_TEST_TOOLS", ""), os.environ["PATH"]]))
        return Path(found) if found else pytest.skip(f"{name} is not installed")

    return find


@pytest.fixture
def client():
    """Finds an agent client in GUARD_TEST_TOOLS alone. One on PATH may be signed in to someone's account."""

    def find(name):
        folder = os.environ.get("GUARD_TEST_TOOLS")
        found = folder and shutil.which(name, path=folder)
        return Path(found) if found else pytest.skip(f"{name} is not in GUARD_TEST_TOOLS, where .ci/run installs it")

    return find
