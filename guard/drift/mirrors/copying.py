"""Making one copy of a skill like another on disk, without losing work that git does not have."""

import os
import stat
from contextlib import suppress
from typing import NamedTuple

from guard.core.errors import RefusedError
from guard.core.files import write_atomically
from guard.core.paths import folder_of, join, parents
from guard.core.text import shell_word, some
from guard.drift.mirrors.choosing import Past
from guard.drift.mirrors.copies import Copy, blob_of, differences
from guard.repo.listing import FILE, LINK, SUBMODULE, Entry
from guard.repo.snapshots.disk import OnDisk
from guard.skills.digests import BlobIds
from guard.skills.find import SKILL_FILE


class Job(NamedTuple):
    source: Copy
    target: Copy
    folder: str  # where the target really lies
    written: list[str]  # paths in the skill
    deleted: list[str]

    @property
    def paths(self) -> dict[str, str]:
        """Of the files that it touches, from the root."""
        return {name: join(self.folder, name) for name in self.deleted + self.written}


def job_for(tree: OnDisk, source: Copy, target: Copy) -> Job:
    names = differences(source, target)
    written = [name for name in names if name in source.files]
    deleted = [name for name in names if name not in source.files]
    folder = tree.resolve(target.path)
    if folder is None:
        folder = target.path  # a link that leaves the repository, which `refuse_loss` will not write through
    # With SKILL.md last, a new copy that is cut short is no skill yet.
    return Job(source, target, folder, sorted(written, key=lambda name: name == SKILL_FILE), deleted)


def blobs_on_disk(tree: OnDisk, jobs: list[Job]) -> dict[str, str]:
    """Of the files that the jobs would replace. The disk is asked, since git does not list what it ignores."""
    entries = []
    for job in jobs:
        for path in job.paths.values():
            absolute = os.path.join(tree.root, path)
            if os.path.islink(absolute):
                entries.append(Entry(LINK, "", path))
            elif os.path.isfile(absolute) and not _link_above(tree, path):
                entries.append(Entry(FILE, "", path))
    blobs = BlobIds(tree, [entries])
    return {entry.path: blobs.of(entry) for entry in entries}


def refuse_loss(tree: OnDisk, job: Job, past: Past, on_disk: dict[str, str]) -> None:
    """Raises unless the whole job can be done, and nothing is lost by it."""
    if not job.source.files and os.path.islink(os.path.join(tree.root, job.target.path)):
        raise RefusedError("it is a link to a folder elsewhere; delete the link by hand")
    going = {join(job.folder, name) for name in job.deleted}
    in_source = {blob_of(job.source.contents, name) for name in job.source.contents}
    unsaved = []
    for name, path in job.paths.items():
        _refuse_obstacle(tree, path, going)
        entry = job.source.files.get(name)
        if entry and entry.mode == SUBMODULE:
            raise RefusedError(f"{entry.path} is a submodule, which sync does not copy")
        if entry and not os.path.lexists(os.path.join(tree.root, entry.path)):
            raise RefusedError(f"{entry.path} is not checked out")
        blob = on_disk.get(path)
        if not blob or blob in in_source or past.git_has(path, blob):
            continue
        # What sync itself wrote gives way to a later version, but to delete it could take the last copy.
        if not entry or blob != past.synced_blob(job.target, name):
            unsaved.append(name)
    if unsaved:
        keep = f"`git add {shell_word(job.folder)}` first, or move the work to {job.source.path}"
        raise RefusedError(f"it holds work that git does not have, in {some(unsaved)}; {keep}")


def _refuse_obstacle(tree: OnDisk, path: str, going: set[str]) -> None:
    link = _link_above(tree, path)
    if link:
        raise RefusedError(f"{link} is a link, and writing through it would change other files")
    for folder in parents(path):
        if folder not in going and os.path.isfile(os.path.join(tree.root, folder)):
            raise RefusedError(f"the file {folder} is in the way of a folder")
    absolute = os.path.join(tree.root, path)
    if os.path.isdir(absolute) and not os.path.islink(absolute):
        inner = (os.path.join(folder, name) for folder, _, names in os.walk(absolute) for name in names)
        if not all(os.path.relpath(file, tree.root).replace(os.sep, "/") in going for file in inner):
            raise RefusedError(f"the folder {path} is in the way of a file")


def _link_above(tree: OnDisk, path: str) -> str | None:
    for folder in parents(path):
        if folder and os.path.islink(os.path.join(tree.root, folder)):
            return folder
    return None


def carry_out(root: str, job: Job) -> None:
    for name in job.deleted:
        path = join(job.folder, name)
        with suppress(FileNotFoundError):
            os.unlink(os.path.join(root, path))
        _remove_empty(root, folder_of(path))
    for name in job.written:
        _copy(root, job.source.files[name], os.path.join(root, job.folder, name))


def _remove_empty(root: str, folder: str) -> None:
    with suppress(OSError):
        while folder:
            os.rmdir(os.path.join(root, folder))
            folder = folder_of(folder)


def _copy(root: str, entry: Entry, destination: str) -> None:
    """From the disk and not from git, so that line ends and filters stay as this checkout has them."""
    origin = os.path.join(root, entry.path)
    os.makedirs(os.path.dirname(destination), exist_ok=True)
    if os.path.islink(origin):
        with suppress(FileNotFoundError):
            os.unlink(destination)
        os.symlink(os.readlink(origin), destination)
        return
    with open(origin, "rb") as file:
        mode = stat.S_IMODE(os.fstat(file.fileno()).st_mode)
        write_atomically(destination, file.read(), mode)
