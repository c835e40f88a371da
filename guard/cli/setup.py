"""`guard init`, `install` and `uninstall`."""

from collections.abc import Iterable

import click

from guard.cli import json_option
from guard.core.console import say, write_json
from guard.repo.git import Repo


def _tell(lines: Iterable[str], as_json: bool) -> None:
    if as_json:
        write_json({"version": 1, "steps": list(lines)})
    for line in () if as_json else lines:
        say(line)


@click.command()
@click.option("--lock", is_flag=True, help="Also write guard.lock.")
@click.option("--gitignore", is_flag=True, help="Also add the scratch folder to .gitignore.")
@json_option
def init(lock: bool, gitignore: bool, as_json: bool) -> None:
    """Set up the hooks, plain or under a runner, and build the index."""
    repo = Repo.require("guard init")
    from guard.setup.init import init as steps

    _tell(steps(repo, lock, gitignore), as_json)


@click.command()
@json_option
def install(as_json: bool) -> None:
    """Install plain git hooks, keeping any that are there."""
    repo = Repo.require("guard install")
    from guard.setup.plain import plain_hooks

    _tell(plain_hooks(repo), as_json)


@click.command()
@json_option
def uninstall(as_json: bool) -> None:
    """Remove the plain hooks, and put back the earlier ones."""
    repo = Repo.require("guard uninstall")
    from guard.setup.plain import remove_plain_hooks

    _tell([remove_plain_hooks(repo)], as_json)


# Only for the list in --help: `guard.__main__` hands `guard hook` to `guard.hook` before click is imported.
hook = click.Command("hook", help="Run as a git hook, or under pre-commit or prek.")
