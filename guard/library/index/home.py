"""Where an index and its usage records live, how they are opened, and how paths are written in them."""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Protocol, TypeVar

from guard.core import database
from guard.core.console import warn
from guard.core.errors import UsageError
from guard.core.files import relative_to
from guard.library.index import index_file, is_present
from guard.library.index.store import ForeignError, Store
from guard.library.usage import Usage
from guard.repo.git import Repo

if TYPE_CHECKING:
    from guard.config.model import Config
    from guard.repo.snapshots.snapshot import Snapshot

Value = TypeVar("Value")
_ATTEMPTS = 3  # another process may replace the same ruined index under us


class ConfigLoader(Protocol):
    """Only indexing asks for a config, so a front end need not import the real loader before then."""

    def load(self, snapshot: "Snapshot") -> "Config": ...


class Home:
    """Stored paths start at `base` where they can, so that a repository or a library can be moved as a whole."""

    def __init__(self, repo: Repo | None, loader: ConfigLoader, db: str | None, patience: float) -> None:
        """`db` names the index. It waits `patience` seconds for another process to finish with a file."""
        self.repo = repo
        self.loader = loader
        self.is_named = db is not None
        self.root = repo.root if repo else os.path.realpath(".")
        self._patience = patience
        if db is not None:
            self.index = os.path.realpath(db)
            self.usage = Usage(self.index + ".usage", patience)
            self.base = os.path.dirname(self.index)
        elif repo:
            self.index = index_file(repo.git_dir)
            self.usage = Usage(os.path.join(repo.common_dir, "guard", "usage.db"), patience)
            self.base = repo.root
        else:
            raise UsageError("this folder is not in a git repository, so name the index with --db FILE")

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

    def is_sandboxed(self) -> bool:
        """Whether the index lies in git's directory, and cannot be written there."""
        return not self.is_named and _is_read_only(self.index)

    def file(self, for_writing: bool = False) -> str:
        """The index or, in a sandbox, its stand-in. Only `for_writing` makes one."""
        if not self.is_sandboxed():
            return self.index
        from guard.library.index import stand_in  # hashlib, which would add a twentieth to a search

        if for_writing:
            return stand_in.prepare(self.index, self._patience)
        return stand_in.current(self.index) or self.index

    def with_store(self, work: Callable[[Store], Value], writes: bool) -> Value:
        """Does the work on the index as it is, or on an empty one in place of a missing or ruined one."""
        path = self.file(writes)
        if not writes and not is_present(path):
            path = self.file(for_writing=True)
        # A file that the user named is replaced only where our usage records beside it show that it was ours.
        is_ours = not self.is_named or os.path.exists(self.usage.path)
        not_ours = UsageError(f"{path} is not a guard index; name another file, or remove it")
        for _ in range(_ATTEMPTS):
            try:
                database.create_private(path)
                with database.opened(path, self._patience, discard_if_damaged=is_ours) as db:
                    return work(Store(db, self.is_named))
            except ForeignError:
                raise not_ours from None
            except database.DamagedError as error:
                if not is_ours:
                    raise not_ours from None
                trouble = str(error)
                warn(f"rebuilding the index: {trouble}")
            except database.OutOfReachError as error:
                trouble = str(error)
                if "locked" in trouble:
                    break
        raise database.OutOfReachError(f"cannot write the index {path}: {trouble}")


def _is_read_only(index: str) -> bool:
    """Permission bits do not show what a sandbox forbids, so the file is opened to find out."""
    try:
        os.close(os.open(index, os.O_RDWR))
    except FileNotFoundError:
        pass
    except OSError:
        return True
    folder = os.path.dirname(index)
    if not os.path.isdir(folder):
        folder = os.path.dirname(folder)
    return not os.access(folder, os.W_OK)
