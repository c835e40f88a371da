"""`guard skills lock`, `status` and `sync`."""

from typing import TYPE_CHECKING

import click

from guard.cli import json_option
from guard.cli.skills import db_option
from guard.config.model import LOCK_FILE
from guard.core.console import say, warn, write_json
from guard.core.text import count, some
from guard.engine.options import config_loader
from guard.repo.git import Repo
from guard.repo.snapshots.worktree import on_disk
from guard.skills.find import Skills

if TYPE_CHECKING:
    from guard.drift.compare import Drift
    from guard.drift.mirrors.copying import Job
    from guard.drift.status import Status
    from guard.drift.sync import Outcome


@click.command()
@click.option("--pin", multiple=True, metavar="PATH", help="Also lock every byte of the skills at or below PATH.")
@click.option("--unpin", multiple=True, metavar="PATH", help="Take the pin off PATH.")
@json_option
def lock(pin: tuple[str, ...], unpin: tuple[str, ...], as_json: bool) -> None:
    """Write guard.lock, which lists what each skill can do or run. Also mends a conflicted one."""
    from guard.drift.lock import write
    from guard.drift.locking import pins
    from guard.drift.locking.kept import kept_pins

    tree = on_disk(Repo.find())
    skills = Skills(tree, config_loader().load(tree))
    wanted = pins.edited(kept_pins(tree.root, tree.repo), tree.root, skills, pin, unpin)
    written = write(tree.root, skills, wanted)
    if tree.repo and not tree.get(LOCK_FILE) and tree.repo.ignored(LOCK_FILE):
        warn(f"git ignores {LOCK_FILE}, so it guards nothing until you run `git add --force {LOCK_FILE}`")
    if as_json:
        shown = [each or "." for each in sorted(wanted)]
        write_json({"version": 1, "skills": written.skills, "changed": written.has_changed, "pins": shown})
        return
    outcome = f"{LOCK_FILE} is up to date"
    if written.has_changed:
        outcome = f"Wrote {LOCK_FILE}"
    numbers = f"{count(written.skills, 'skill')}, {written.with_powers:,} with powers"
    if wanted:
        numbers += f", {written.pinned:,} pinned (under {pins.shown(wanted)})"
    say(f"{outcome}: {numbers}.")


@click.command()
@db_option
@json_option
def status(db: str | None, as_json: bool) -> int:
    """Say which skills differ from the lock or, where that does not cover them, from the index."""
    from guard.drift.status import status as compare

    found = compare(Repo.find(), db, config_loader(remember=False))
    if as_json:
        write_json({"version": 1, "drift": [drift.to_json() for drift in found.drift]})
    else:
        say(*map(_drift_line, found.drift), *_verdicts(found))
    return int(bool(found.drift))


def _drift_line(drift: "Drift") -> str:
    from guard.drift.locking.rules import in_words

    line = f"{drift.kind:8} {drift.path}"
    if drift.origin is not None:
        line += f" from {drift.origin or '.'}"
    if drift.changes:
        line += f" ({', '.join(drift.changes)})"
    told = "; ".join(in_words(drift))
    if told:
        line += f": {told}"
    return line


def _verdicts(found: "Status") -> list[str]:
    lines = []
    for basis, drift, remedy in ((LOCK_FILE, found.from_lock, "lock"), ("the index", found.from_index, "index")):
        if drift:
            lines.append(f"Drift from {basis} in {count(len(drift), 'skill')}; run `guard skills {remedy}`.")
        elif drift is not None:
            lines.append(f"No drift from {basis}.")
    if lines:
        return lines
    if found.drift:
        return ["There is no lock and no index yet; run `guard skills index`."]
    return ["There are no skills."]


@click.command()
@click.option("--from", "origin", metavar="DIR", help="Copy from this mirror, or from this one skill.")
@json_option
def sync(origin: str | None, as_json: bool) -> int:
    """Copy each mirror from the side that changed, and rewrite the catalogs."""
    from guard.drift.sync import sync as run

    outcome = run(Repo.find(), config_loader(), origin)
    if as_json:
        mirrors = [_job_json(job) for job in outcome.copied]
        refused = [refusal._asdict() for refusal in outcome.refused]
        write_json({"version": 1, "mirrors": mirrors, "catalogs": outcome.catalogs, "refused": refused})
    else:
        say(*_sync_lines(outcome))
    return int(bool(outcome.refused))


def _job_json(job: "Job") -> dict[str, object]:
    return {"from": job.source.path, "to": job.target.path, "written": job.written, "deleted": job.deleted}


def _sync_lines(outcome: "Outcome") -> list[str]:
    lines = [_job_line(job) for job in outcome.copied]
    lines += [f"Rewrote the catalog in {file}." for file in outcome.catalogs]
    lines += [f"Left {refusal.path} as it is: {refusal.reason}" for refusal in outcome.refused]
    if lines:
        return lines
    if outcome.has_work:
        return ["Mirrors and catalogs are up to date."]
    return ["Nothing to sync: there are no `skills.mirrors`, and no `<!-- guard: catalog -->` in `skills.catalogs`."]


def _job_line(job: "Job") -> str:
    if not job.source.files:
        return f"Deleted {job.target.path}, since {job.source.path} is not there."
    done = []
    if job.written:
        done.append(f"wrote {some(job.written)}")
    if job.deleted:
        done.append(f"deleted {some(job.deleted)}")
    return f"Copied {job.source.path} to {job.target.path}: {'; '.join(done)}."
