"""The `guard skills` commands that change the index."""

import click

from guard.cli import json_option
from guard.cli.skills import with_library
from guard.core.console import say, warn, write_json
from guard.core.text import count
from guard.library import registry
from guard.library.index.indexer import Outcome
from guard.library.library import Library


def _tell(library: Library, outcome: Outcome, as_json: bool) -> None:
    shown = library.home.shown
    groups = {"added": outcome.added, "changed": outcome.changed, "removed": outcome.removed}
    for row in outcome.broken:
        warn(f"{shown(row.path)} is REGISTERED but not searchable: {row.problem}")
    if as_json:
        paths = {name: [shown(row.path) for row in rows] for name, rows in groups.items()}
        broken = [{"path": shown(row.path), "problem": row.problem} for row in outcome.broken]
        write_json({"version": 1, "skills": outcome.total, **paths, "broken": broken})
    else:
        changes = ", ".join(f"{len(rows):,} {name}" for name, rows in groups.items() if rows) or "nothing changed"
        unsearchable = f"; {len(outcome.broken):,} not searchable, see `guard check`" * bool(outcome.broken)
        say(f"The index has {count(outcome.total, 'skill')}: {changes}{unsearchable}.")


@click.command()
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path())
@json_option
@with_library
def index(library: Library, folder: str | None, as_json: bool) -> None:
    """Bring the index up to date with the files on disk. DIR is registered first."""
    _tell(library, library.indexer.update() if folder is None else registry.register(library.indexer, folder), as_json)


@click.command()
@click.argument("path", type=click.Path())
@json_option
@with_library
def register(library: Library, path: str, as_json: bool) -> None:
    """Add a skill or a folder of skills to the index, for good."""
    _tell(library, registry.register(library.indexer, path), as_json)


@click.command()
@click.argument("path", type=click.Path())
@json_option
@with_library
def unregister(library: Library, path: str, as_json: bool) -> None:
    """Forget a registered folder. Its files are left alone."""
    _tell(library, registry.unregister(library.indexer, path), as_json)


def _status_command(name: str, status: str | None, about: str) -> click.Command:
    @click.command(name, help=about)
    @click.argument("skill", metavar="ID")
    @json_option
    @with_library
    def command(library: Library, skill: str, as_json: bool) -> None:
        from guard.library.lifecycle import set_status

        rows = set_status(library, skill, status)
        listed = [{"skill_id": row.name, "state": row.state, "path": library.home.shown(row.path)} for row in rows]
        if as_json:
            write_json(listed)
        else:
            say(*("{skill_id} is {state} ({path})".format(**each) for each in listed))

    return command


deprecate = _status_command("deprecate", "deprecated", "Rank a skill lower, by marking its frontmatter.")
archive = _status_command("archive", "archived", "Hide a skill from search and fetch, by marking its frontmatter.")
restore = _status_command("restore", None, "Undo `deprecate` or `archive`.")
