"""Where an index and its usage records live, and how paths are written in them."""

import os

from guard.config.loader import Loader
from guard.core.errors import UsageError
from guard.core.files import relative_to
from guard.library.find import index_file, is_present
from guard.repo.git import Repo


class Home:
    """Stored paths start at `base` where they can, so that a repository or a library can be moved as a whole."""

    def __init__(self, repo: Repo | None, loader: Loader, db: str | None = None) -> None:
        self.loader = loader
        self.repo = repo
        self.is_named = db is not None
        self.root = repo.root if repo else os.path.realpath(".")
        if db is not None:
            self.index = os.path.realpath(db)
            self.usage = self.index + ".usage"
            self.base = os.path.dirname(self.index)
        elif repo:
            self.index = index_file(repo)
            self.usage = os.path.join(repo.common_dir, "guard", "usage.db")
            self.base = repo.root
        else:
            raise UsageError("this folder is not in a git repository, so name the index with --db FILE")

    @property
    def has_index(self) -> bool:
        return is_present(self.index)

    def stored(self, absolute: str) -> str:
        relative = relative_to(self.base, absolute)
        if relative is None:
            return absolute.replace(os.sep, "/")
        return relative

    def absolute(self, stored: str) -> str:
        return os.path.normpath(os.path.join(self.base, stored))

    def shown(self, stored: str) -> str:
        """From the repository's root or, outside git, from the current folder."""
        if self.base == self.root:
            return stored or "."
        relative = relative_to(self.root, self.absolute(stored))
        if relative is None:
            return self.absolute(stored)
        return relative or "."
