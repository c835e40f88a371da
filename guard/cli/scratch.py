"""`guard scratch`."""

import click

from guard.cli import config_option, json_option
from guard.config.model import NAME
from guard.core.console import say, write_json
from guard.core.text import count
from guard.engine.options import config_loader
from guard.repo.git import Repo
from guard.repo.snapshots.snapshot import Snapshot
from guard.repo.snapshots.worktree import WorkTree


@click.group()
def scratch() -> None:
    """Find private scratch in history."""


@scratch.command()
@config_option
@json_option
def audit(config_file: str | None, as_json: bool) -> int:
    """List every scratch path in any ref's history. Rewrites nothing."""
    repo = Repo.require("guard scratch audit")
    from guard.scratch import audit as history

    snapshot = Snapshot.of_commit(repo, repo.head or repo.empty_tree) if repo.bare else WorkTree(repo, [NAME])
    config = config_loader(config_file).load(snapshot)
    leaks = history.audit(repo, config)
    steps = history.steps(leaks, config) if leaks else []
    if as_json:
        write_json({"version": 1, "scratch": [leak._asdict() for leak in leaks], "steps": steps})
    elif leaks:
        for leak in leaks:
            where = {True: "ON A REMOTE", None: "perhaps on a remote", False: "local only"}[leak.on_remote]
            say(leak.path, f"    {leak.commit[:12]}  {leak.date[:10]}  {leak.author}  in {leak.ref}, {where}")
        say("", f"History holds {count(len({leak.path for leak in leaks}), 'scratch path')}. To remove it all:")
        say(*(f"  {number}. {step}" for number, step in enumerate(steps, 1)))
    else:
        say("No ref's history holds scratch.")
    return int(bool(leaks))
