"""`guard install` and `uninstall`, in every folder where git looks for this repository's hooks."""

import os
from collections.abc import Iterator, Sequence

from guard.core.files import relative_to
from guard.repo.git import Repo
from guard.repo.porcelain import hooks_folders, hooks_path
from guard.setup import scripts


def plain_hooks(repo: Repo, hooks: Sequence[str] = scripts.HOOKS) -> Iterator[str]:
    for folder in hooks_folders(repo):
        notes = scripts.install(folder, hooks)
        yield f"Installed plain hooks in {relative_to(os.getcwd(), folder) or folder}: {', '.join(hooks)}."
        yield from notes
    if (setting := hooks_path(repo)) and not os.path.isabs(setting):
        yield f"core.hooksPath is relative, so a new worktree is unguarded until it has {setting}; run this there too."


def remove_plain_hooks(repo: Repo) -> str:
    removed = dict.fromkeys(hook for folder in hooks_folders(repo) for hook in scripts.uninstall(folder))
    return f"Removed guard's hooks: {', '.join(removed)}." if removed else "None of guard's hooks is installed."
