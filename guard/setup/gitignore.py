"""Keeping files out of `git add -A`."""

import os
from collections.abc import Iterator

from guard.config.model import Config, ignore_line
from guard.core.errors import GuardError
from guard.core.files import write_atomically
from guard.repo.git import Repo


def ignore_scratch(repo: Repo, config: Config, write: bool) -> Iterator[str]:
    lines = [ignore_line(root) for root in config.all_scratch_roots if not repo.ignored(root + "/x")]
    if not lines:
        return
    if write:
        append_lines(os.path.join(repo.root, ".gitignore"), lines)
        yield f"Added {', '.join(lines)} to .gitignore."
    else:
        yield f"Git does not ignore {', '.join(lines)} yet; `guard init --gitignore` adds the line."


def append_lines(path: str, lines: list[str]) -> None:
    if not lines:
        return
    os.makedirs(os.path.dirname(path), exist_ok=True)
    if os.path.islink(path):
        raise GuardError(f"{path} is a link, which git does not follow; add {', '.join(lines)} to a real .gitignore")
    old = b""
    if os.path.exists(path):
        with open(path, "rb") as file:
            old = file.read()
    if b"\0" in old:
        raise GuardError(f"{path} is UTF-16, which git cannot read; save it as UTF-8")
    newline = b"\n"
    if b"\r\n" in old:
        newline = b"\r\n"
    if old and not old.endswith(b"\n"):
        old += newline
    write_atomically(path, old + b"".join(line.encode() + newline for line in lines))
