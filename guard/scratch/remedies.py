"""The commands that take scratch out of git, written so that they work as printed."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from guard.config.model import Config, ignore_line
from guard.core.text import shell_word


class Scratch(NamedTuple):
    path: str
    root: str  # the scratch folder that it is or lies in
    ignore_line: str


def scratch_at(config: Config, path: str) -> Scratch | None:
    root = config.scratch_root(path)
    if not root:
        return None
    name = next(name for name in config.all_scratch_roots if f"/{root}".lower().endswith(f"/{name}".lower()))
    depth = name.count("/") + 1
    as_spelled = "/".join(root.split("/")[-depth:])
    return Scratch(path, root, ignore_line(as_spelled, is_folder=path != root))


def keep_out(scratch: Scratch) -> str:
    return f"Run `{_untrack(scratch)}`, which leaves your files on disk, and add `{scratch.ignore_line}` to .gitignore."


def unstage(path: str, line: str) -> str:
    """For a file that is no scratch, but belongs out of git as well."""
    return keep_out(Scratch(path, path, line))


def amend(scratch: Scratch) -> str:
    return (
        f"With that commit checked out, run `{_untrack(scratch)}` and `git commit --amend --allow-empty --no-edit`."
        " Move any tag that points at it."
    )


def rewrite(scratch: Scratch, bases: Iterable[str]) -> str:
    """For the commits since `bases`. Unlike a rebase, this cannot conflict, and handles merges and tags."""
    untrack = shell_word(_untrack(scratch, "-q --ignore-unmatch"))
    commits = " ".join(["HEAD", *("^" + base[:12] for base in bases)])
    command = f"git filter-branch -f --index-filter {untrack} --tag-name-filter cat -- {commits}"
    return (
        f"Deleting it later leaves it in history. Copy {scratch.root} out of the repository. Then, on that branch "
        f"with no uncommitted changes, run `{command}` from the top "
        "folder; it keeps a backup under refs/original/. Or drop the commit with a rebase."
    )


def _untrack(scratch: Scratch, *flags: str) -> str:
    # `:/` makes the command work from any folder of the repository, but gives a meaning to some characters.
    magic = ":/"
    if not re.fullmatch(r"[A-Za-z0-9.][^*?\[\\]*", scratch.root):
        magic = ":(top,literal)"
    return " ".join(["git rm -r -f --cached", *flags, "--", shell_word(magic + scratch.root)])
