"""Opening the index's file, and replacing a ruined one."""

import os
from collections.abc import Callable
from typing import TypeVar

from guard.core import database
from guard.core.console import warn
from guard.core.errors import UsageError
from guard.library.index.home import Home
from guard.library.index.store import ForeignError, Store

Value = TypeVar("Value")
_ATTEMPTS = 3  # another process may replace the same ruined index under us


def with_store(home: Home, path: str, patience: float, work: Callable[[Store], Value]) -> Value:
    """Does the work on the index as it is, or on an empty one in place of a ruined one."""
    # A file that the user named is replaced only where our usage records beside it show that it was ours.
    is_ours = not home.is_named or os.path.exists(home.usage)
    not_ours = UsageError(f"{path} is not a guard index; name another file, or remove it")
    for _ in range(_ATTEMPTS):
        try:
            database.create_private(path)
            with database.opened(path, patience, discard_if_damaged=is_ours) as db:
                return work(Store(db, home.is_named))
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
