"""Git through GitPython, for commands that can afford its import.

Only its command wrapper is used: its own readers do not know index v4, sparse indexes, SHA-256 or reftable.
"""

import tempfile

import git

from guard.core.errors import GuardError
from guard.core.text import one_line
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
