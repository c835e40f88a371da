"""Scratch roots that guard a clone, although the config under check does not name them."""

import os
from collections.abc import Iterable

from guard.config.loader import Loader
from guard.config.model import NAME, Config
from guard.repo.git import Repo
from guard.repo.snapshots.snapshot import Snapshot


def with_local_roots(config: Config, loader: Loader, snapshot: Snapshot) -> Config:
    """Adds the roots of a config that is on disk but not in the snapshot, as is one that git ignores.

    Nothing else is taken from it: what no one else can see may make a check stricter, but never weaker.
    """
    if not snapshot.repo or loader.file is not None:
        return config
    file = config_on_disk(snapshot.repo)
    if not file or snapshot.get(NAME):
        return config
    return with_roots(config, loader.load_file(file).scratch_roots)


def with_roots(config: Config, roots: Iterable[str]) -> Config:
    return config._replace(scratch_roots=sorted({*config.scratch_roots, *roots}))


def config_on_disk(repo: Repo) -> str | None:
    """This worktree's, or else that of the main one, since a new worktree gets no copy of an ignored file."""
    folders = []
    if not repo.bare:
        folders.append(repo.root)
    main, git_folder = os.path.split(repo.common_dir)
    if git_folder == ".git":
        folders.append(main)
    # No check sees an ignored file, so none can ask for it to be renamed.
    paths = (os.path.join(folder, name) for folder in folders for name in (NAME, ".guard.yml"))
    return next(filter(os.path.lexists, paths), None)
