"""`guard skills sync`: mirrors first, then the catalogs, which list what the mirrors have become."""

import os
from typing import NamedTuple

from guard.config.loader import Loader
from guard.config.model import Config
from guard.core.console import warn
from guard.core.errors import RefusedError
from guard.core.files import write_atomically
from guard.core.text import decode, encode, shell_word
from guard.drift.catalogs.rewriting import rewritten
from guard.drift.catalogs.rows import Rows
from guard.drift.find import catalog_files
from guard.drift.mirrors.choosing import Choice, Past, choices
from guard.drift.mirrors.copies import Contents
from guard.drift.mirrors.copying import Job, blobs_on_disk, carry_out, job_for, refuse_loss
from guard.repo.git import Repo
from guard.repo.snapshots.disk import OnDisk
from guard.repo.snapshots.worktree import on_disk
from guard.skills.examiner import Examiner
from guard.skills.find import Skills


class Refusal(NamedTuple):
    path: str
    reason: str


class Outcome(NamedTuple):
    copied: list[Job]
    catalogs: list[str]  # the files that were rewritten
    refused: list[Refusal]
    has_work: bool  # whether there is any mirror or catalog


def sync(repo: Repo | None, loader: Loader, origin: str | None) -> Outcome:
    """What is refused is left as it is, and the rest is done. `origin` is the folder given to --from, as typed."""
    tree = on_disk(repo)
    config = loader.load(tree)
    skills = Skills(tree, config)
    if origin is not None:
        origin = _from_root(tree, origin)
    refused: list[Refusal] = []
    copied = _sync_mirrors(tree, skills, origin, refused)
    if copied and repo:
        _warn_if_ignored(repo, config)
    files = [file.path for file in catalog_files(skills)]
    if copied and files:
        tree = on_disk(repo)
        skills = Skills(tree, config)
    catalogs = _sync_catalogs(tree, skills, sorted(files), refused)
    return Outcome(copied, catalogs, refused, has_work=bool(config.mirrors or files or origin))


def _warn_if_ignored(repo: Repo, config: Config) -> None:
    for root in sorted(set().union(*config.mirrors)):
        if repo.ignored(root):
            warn(f"git ignores {root}, so its copies count as missing; take it out of .gitignore")


def _from_root(tree: OnDisk, typed: str) -> str:
    """Findings give paths from the root, so such a path works in any folder."""
    from_here = os.path.relpath(os.path.abspath(typed), tree.root)
    if not os.path.lexists(typed) and os.path.lexists(os.path.join(tree.root, typed)):
        from_here = os.path.normpath(typed)
    return from_here.replace(os.sep, "/")


def _sync_mirrors(tree: OnDisk, skills: Skills, origin: str | None, refused: list[Refusal]) -> list[Job]:
    past = Past(skills)
    jobs = []
    for choice in choices(skills, past, origin):
        source = choice.source
        if source:
            jobs += [job_for(tree, source, copy) for copy in choice.copies if copy.contents != source.contents]
        else:
            refused.append(_unclear(choice))
    blobs = blobs_on_disk(tree, jobs)
    done: list[Job] = []
    written: dict[str, Contents] = {}
    try:
        for job in jobs:
            try:
                refuse_loss(tree, job, past, blobs)
            except RefusedError as error:
                refused.append(Refusal(job.target.path, str(error)))
                continue
            carry_out(tree.root, job)
            done.append(job)
            written[job.target.path] = job.source.contents
    finally:
        past.remember(written)
    return done


def _unclear(choice: Choice) -> Refusal:
    options = " or ".join(f"`--from {shell_word(copy.path)}`" for copy in choice.copies if copy.contents)
    reason = f"the copies differ, and it is not clear which holds the new edit; choose with {options}"
    return Refusal(choice.copies[0].path, reason)


def _sync_catalogs(tree: OnDisk, skills: Skills, files: list[str], refused: list[Refusal]) -> list[str]:
    rows = Rows(skills, Examiner(tree))
    done = []
    for file in files:
        path = os.path.join(tree.root, file)
        with open(path, "rb") as stream:  # from the disk, which may have other line ends than git
            old = decode(stream.read())
        try:
            new = rewritten(file, old, rows)
        except RefusedError as error:
            refused.append(Refusal(file, str(error)))
            continue
        if new != old:
            write_atomically(path, encode(new))
            done.append(file)
    return done
