"""`guard skills lock` and `status`."""

import click

from guard.cli import json_option
from guard.cli.skills import db_option
from guard.core.console import say, warn, write_json
from guard.core.text import count
from guard.drift import lock as lock_file
from guard.drift.fingerprint import Drift
from guard.engine.options import config_loader
from guard.repo.git import Repo
from guard.repo.snapshots.worktree import on_disk
from guard.skills.find import LOCK_FILE, Skills


@click.command()
@json_option
def lock(as_json: bool) -> None:
    """Write guard.lock from the working tree. Also mends a conflicted one."""
    tree = on_disk(Repo.find())
    skills = Skills(tree, config_loader().load(tree))
    changed = lock_file.write(tree.root, skills)
    if tree.repo and not tree.get(LOCK_FILE) and tree.repo.ignored(LOCK_FILE):
        warn(f"git ignores {LOCK_FILE}, so it guards nothing until you run `git add --force {LOCK_FILE}`")
    if as_json:
        write_json({"version": 1, "skills": len(skills.all), "changed": changed})
    else:
        say(f"{f'Wrote {LOCK_FILE}' if changed else f'{LOCK_FILE} is up to date'}: {count(len(skills.all), 'skill')}.")


@click.command()
@db_option
@json_option
def status(db: str | None, as_json: bool) -> int:
    """Say which skills differ from the lock or, without one, from the index."""
    from guard.drift.status import status as compare

    basis, drift = compare(Repo.find(), db, config_loader(remember=False))
    if as_json:
        write_json({"version": 1, "drift": list(map(_to_json, drift))})
    elif drift:
        say(*map(_to_text, drift))
        remedy = "lock" if basis == LOCK_FILE else "index"
        summary = (
            f"Drift from {basis} in {count(len(drift), 'skill')}" if basis else "There is no lock and no index yet"
        )
        say(f"{summary}; run `guard skills {remedy}`.")
    else:
        say(f"No drift from {basis}." if basis else "There are no skills.")
    return int(bool(drift))


def _to_json(drift: Drift) -> dict[str, object]:
    origin = {"from": drift.origin} if drift.origin else {}
    return {"path": drift.path, "kind": drift.kind, **origin, "changes": list(drift.changes)}


def _to_text(drift: Drift) -> str:
    changes = f" ({', '.join(drift.changes)})" if drift.changes else ""
    return f"{drift.kind:8} {drift.path}{f' from {drift.origin}' if drift.origin else ''}{changes}"
