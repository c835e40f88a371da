"""`guard skills`, and what its commands share."""

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

from guard.cli import LazyGroup

if TYPE_CHECKING:
    from guard.config.model import Config
    from guard.library.library import Library
    from guard.repo.snapshots.snapshot import Snapshot

MODULES = {
    **dict.fromkeys(("index", "register", "unregister", "deprecate", "archive", "restore"), "indexing"),
    **dict.fromkeys(("lock", "status", "sync"), "drift"),
    "diff": "review",
    **dict.fromkeys(("search", "fetch", "use", "stats", "graveyard"), "search"),
    **dict.fromkeys(("serve", "mcp", "event", "bundled"), "agents"),
    "shell": "shell",
}

skills = LazyGroup("skills", MODULES, "Index, lock, search and fetch skills.")

db_option = click.option("--db", type=click.Path(dir_okay=False), metavar="FILE", help="Keep the index in FILE.")


def with_library(command: Callable[..., int | None]) -> Callable[..., int | None]:
    """Adds --db, and passes the library first. Inside the shell, that is the shell's own."""

    @db_option
    @wraps(command)
    def opened(db: str | None, **arguments: Any) -> int | None:
        shared: Library | None = click.get_current_context().obj
        return command(shared if shared and db is None else open_library(db), **arguments)

    return opened


class _LateLoader:
    """The config loader imports every guard, which would add a tenth to a search. Only indexing uses it."""

    def load(self, snapshot: "Snapshot") -> "Config":
        from guard.engine.options import config_loader

        return config_loader().load(snapshot)


def open_library(db: str | None) -> "Library":
    from guard.library.library import Library
    from guard.repo.git import Repo

    return Library.open(Repo.find(), _LateLoader(), db)
