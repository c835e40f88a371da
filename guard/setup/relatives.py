"""The other working trees that set-up answers for: submodules, and worktrees."""

import os
from collections.abc import Iterator

from guard.core.files import relative_to
from guard.core.text import decode
from guard.repo.git import Repo


def submodules(repo: Repo) -> Iterator[Repo]:
    """Those that are checked out, at any depth. Each is a repository with hooks of its own."""
    if not os.path.isfile(os.path.join(repo.root, ".gitmodules")):
        return
    listed = repo.run("config", "-z", "--file", ".gitmodules", "--get-regexp", r"^submodule\..*\.path$", ok=(0, 1))
    for entry in decode(listed).split("\0"):
        folder = os.path.realpath(os.path.join(repo.root, entry.partition("\n")[2]))
        if not relative_to(repo.root, folder) or not os.path.exists(os.path.join(folder, ".git")):
            continue
        inner = Repo.find(folder, foreign=True)
        if inner and inner.root != repo.root:
            yield inner
            yield from submodules(inner)


def other_worktrees(repo: Repo) -> Iterator[Repo]:
    for line in decode(repo.run("worktree", "list", "--porcelain")).split("\n"):
        root = line.removeprefix("worktree ")
        if root == line or not os.path.exists(os.path.join(root, ".git")):
            continue
        other = Repo.find(root, foreign=True)
        if other and other.root != repo.root:
            yield other
