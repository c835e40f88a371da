"""Git through GitPython, for commands that can afford its import.

Only its command wrapper is used: its own readers do not know index v4, sparse indexes, SHA-256 or reftable.
"""

import os
import tempfile

import git

from guard.errors import GuardError
from guard.repo.git import Repo
from guard.text import decode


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
        raise GuardError(f"git {args[0]} failed: {' '.join(err.split())}")
    return bytes(out)


def hooks_folder(repo: Repo) -> str:
    """Honours `core.hooksPath`, and is shared by linked worktrees."""
    folder = decode(run(repo, "rev-parse", "--git-path", "hooks")).removesuffix("\n")
    return os.path.normpath(os.path.join(repo.root, folder))
