"""Git through GitPython, for commands that can afford its import.

Only its command wrapper is used: its own readers do not know index v4, sparse indexes, SHA-256 or reftable.
"""

import os
import tempfile

import git

from guard.core.errors import GuardError, UsageError
from guard.core.text import decode, one_line
from guard.repo.git import Repo


def run(repo: Repo, *args: str, stdin: bytes = b"", ok: tuple[int, ...] = (0,)) -> bytes:
    with tempfile.TemporaryFile() as feed:
        feed.write(stdin)
        feed.seek(0)
        code, out, err = git.Git(repo.root).execute(
            ["git", *args],
            istream=feed,
            env=repo.env,
            with_extended_output=True,
            with_exceptions=False,
            stdout_as_string=False,
            strip_newline_in_stdout=False,
        )
    if code not in ok:
        raise GuardError(f"git {args[0]} failed: {one_line(err)}")
    return bytes(out)


def hooks_folders(repo: Repo) -> list[str]:
    """This worktree's first. Worktrees share one folder, unless `core.hooksPath` is relative."""
    folder = os.path.normpath(os.path.join(repo.root, decode(run(repo, "rev-parse", "--git-path", "hooks"))[:-1]))
    if (setting := hooks_path(repo)) == "" or (os.path.exists(folder) and not os.path.isdir(folder)):
        raise UsageError(f"core.hooksPath is `{setting}`, which turns hooks off; unset it first")
    if setting is None or os.path.isabs(setting):
        return [folder]
    lines = decode(run(repo, "worktree", "list", "--porcelain")).split("\n")
    roots = (line.removeprefix("worktree ") for line in lines if line.startswith("worktree "))
    return list(
        dict.fromkeys(
            [folder, *(os.path.normpath(os.path.join(root, setting)) for root in roots if os.path.isdir(root))]
        )
    )


def hooks_path(repo: Repo) -> str | None:
    setting = decode(run(repo, "config", "--type=path", "core.hooksPath", ok=(0, 1)))
    return setting[:-1] if setting else None
