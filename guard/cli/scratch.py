"""`guard scratch`."""

import click

from guard.cli import config_option, json_option
from guard.core.console import say, write_json
from guard.core.text import count
from guard.engine.options import config_loader
from guard.repo.git import Repo

_WHERE = {True: "ON A REMOTE", None: "perhaps on a remote", False: "local only"}


@click.group()
def scratch() -> None:
    """Find private scratch in history."""


@scratch.command()
@config_option
@json_option
def audit(config_file: str | None, as_json: bool) -> int:
    """List every scratch path in any ref's history. Rewrites nothing."""
    repo = Repo.require("guard scratch audit")
    from guard.scratch.audit import audit_of  # GitPython, which fails on import where there is no git

    leaks, steps = audit_of(repo, config_loader(config_file))
    if as_json:
        write_json({"version": 1, "scratch": [leak._asdict() for leak in leaks], "steps": steps})
    elif leaks:
        for leak in leaks:
            say(leak.path)
            say(f"    {leak.commit[:12]}  {leak.date[:10]}  {leak.author}  in {leak.ref}, {_WHERE[leak.on_remote]}")
        paths = {leak.path for leak in leaks}
        say("", f"History holds {count(len(paths), 'scratch path')}. To remove it all:")
        for number, step in enumerate(steps, 1):
            say(f"  {number}. {step}")
    else:
        say("No ref's history holds scratch.")
    return int(bool(leaks))
