"""`guard init`, `doctor`, `install` and `uninstall`."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import click

from guard.cli import json_option
from guard.core.console import say, write_json
from guard.repo.git import Repo

if TYPE_CHECKING:
    from guard.setup.commands import SetUp

_write_option = click.option("--write", is_flag=True, help="Make the edits that this takes in files of yours.")


def _set_up(command: str, write: bool) -> "SetUp":
    from guard.setup.commands import SetUp

    return SetUp(Repo.require(command), write)


def _tell(set_up: "SetUp", steps: Iterable[str], as_json: bool) -> int:
    if as_json:
        write_json({"version": 1, "steps": list(steps)})
    else:
        for step in steps:
            say(step)
    return int(not set_up.is_done)


@click.command()
@_write_option
@click.option("--agents", is_flag=True, help="Also have Claude Code and Codex check what they edit.")
@click.option("--lock", is_flag=True, help="Also write guard.lock.")
@click.option("--gitignore", is_flag=True, help="Also add the scratch folder to .gitignore.")
@json_option
def init(write: bool, agents: bool, lock: bool, gitignore: bool, as_json: bool) -> int:
    """Guard this repository, through the hook manager that it uses."""
    from guard.setup.init import steps

    set_up = _set_up("guard init", write)
    return _tell(set_up, steps(set_up, with_lock=lock, with_gitignore=gitignore, with_agents=agents), as_json)


@click.command()
@json_option
def doctor(as_json: bool) -> int:
    """Say where guard would really run, and what mends each gap."""
    from guard.setup.doctor import diagnose

    diagnosis = diagnose(Repo.require("guard doctor"))
    if as_json:
        write_json({"version": 1} | diagnosis.to_json())
    else:
        say(*diagnosis.lines(), diagnosis.conclusion())
    return int(not diagnosis.guarded)


@click.command()
@_write_option
@json_option
def install(write: bool, as_json: bool) -> int:
    """Install plain git hooks, keeping any that are there."""
    set_up = _set_up("guard install", write)
    return _tell(set_up, set_up.install(), as_json)


@click.command()
@_write_option
@json_option
def uninstall(write: bool, as_json: bool) -> int:
    """Remove guard's hooks, and put back the earlier ones."""
    set_up = _set_up("guard uninstall", write)
    return _tell(set_up, set_up.uninstall(), as_json)


# Only for the list in --help: `guard.__main__` hands `guard hook` to `guard.hook` before click is imported.
hook = click.Command("hook", help="Run as a git hook, or under pre-commit or prek.")
