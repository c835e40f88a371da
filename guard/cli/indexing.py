"""The `guard skills` commands that change the index."""

import click

from guard.cli import json_option
from guard.cli.skills import with_library
from guard.core.console import say, warn, write_json
from guard.core.text import count
from guard.library.library import Library
from guard.library.updates import Update


def _tell(update: Update, as_json: bool) -> None:
    for skill in update.broken:
        warn(f"{skill.path} is REGISTERED but not searchable: {skill.problem}")
    if as_json:
        write_json(update.to_json())
        return
    groups = {"added": update.added, "changed": update.changed, "removed": update.removed}
    changes = [f"{len(skills):,} {verb}" for verb, skills in groups.items() if skills]
    summary = ", ".join(changes) or "nothing changed"
    if update.broken:
        summary += f"; {len(update.broken):,} not searchable, see `guard check`"
    say(f"The index has {count(update.total, 'skill')}: {summary}.")


@click.command()
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path())
@json_option
@with_library
def index(library: Library, folder: str | None, as_json: bool) -> None:
    """Bring the index up to date with the files on disk. DIR is registered first."""
    if folder is None:
        _tell(library.index(), as_json)
    else:
        _tell(library.register(folder), as_json)


@click.command()
@click.argument("path", type=click.Path())
@json_option
@with_library
def register(library: Library, path: str, as_json: bool) -> None:
    """Add a skill or a folder of skills to the index, for good."""
    _tell(library.register(path), as_json)


@click.command()
@click.argument("path", type=click.Path())
@json_option
@with_library
def unregister(library: Library, path: str, as_json: bool) -> None:
    """Forget a registered folder. Its files are left alone."""
    _tell(library.unregister(path), as_json)


def _status_command(name: str, status: str | None, about: str) -> click.Command:
    @click.command(name, help=about)
    @click.argument("skill", metavar="ID")
    @json_option
    @with_library
    def command(library: Library, skill: str, as_json: bool) -> None:
        copies = library.set_status(skill, status)
        if as_json:
            write_json([{"skill_id": copy.skill_id, "state": copy.state, "path": copy.path} for copy in copies])
            return
        for copy in copies:
            say(f"{copy.skill_id} is {copy.state} ({copy.path})")

    return command


deprecate = _status_command("deprecate", "deprecated", "Rank a skill lower, by marking its frontmatter.")
archive = _status_command("archive", "archived", "Hide a skill from search and fetch, by marking its frontmatter.")
restore = _status_command("restore", None, "Undo `deprecate` or `archive`.")
