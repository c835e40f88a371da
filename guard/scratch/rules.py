"""Rules about scratch. The errors cannot be lowered or silenced."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from guard.core.rule import ERROR, WARNING, Problem, rule
from guard.core.text import quoted, shell_word, shorten


class Scratch(NamedTuple):
    path: str
    root: str  # the scratch folder that it is or lies in
    ignore_line: str


class Brought(NamedTuple):
    scratch: Scratch
    commit: str
    subject: str
    bases: Sequence[str]  # the known commits that the new ones build on
    is_only_in_tip: bool


class Pointer(NamedTuple):
    path: str
    target: str
    line: int | None = None
    column: int | None = None


def _untrack(scratch: Scratch, *flags: str) -> str:
    # `:/` makes the command work from any folder of the repository, but gives a meaning to some characters.
    magic = ":/" if re.fullmatch(r"[A-Za-z0-9.][^*?\[\\]*", scratch.root) else ":(top,literal)"
    return " ".join(["git rm -r -f --cached", *flags, "--", shell_word(magic + scratch.root)])


def _keep_out(scratch: Scratch) -> str:
    return f"Run `{_untrack(scratch)}`, which leaves your files on disk, and add `{scratch.ignore_line}` to .gitignore."


@rule("scratch-staged", ERROR, mandatory=True)
def staged(scratch: Scratch) -> Iterator[Problem]:
    """A commit or merge adds or changes scratch.

    A path is scratch if any of its segments is `.frugal-fable`, or one of `scratch.roots`, in any letter case.
    Removing scratch always passes.
    """
    yield Problem(staged, "private scratch is staged for commit", _keep_out(scratch), path=scratch.path)


@rule("scratch-committed", ERROR, mandatory=True)
def committed(brought: Brought) -> Iterator[Problem]:
    """A commit in a range or a push adds or changes scratch.

    Deleting the file in a later commit is not enough, since anyone can read it from history. The commit itself has
    to be rewritten.
    """
    scratch = brought.scratch
    if brought.is_only_in_tip:
        hint = (
            f"With that commit checked out, run `{_untrack(scratch)}` and `git commit --amend --allow-empty --no-edit`."
            " Move any tag that points at it."
        )
    else:
        # Unlike an interactive rebase, this cannot conflict, and handles merges and tags.
        rewrite = f"--index-filter {shell_word(_untrack(scratch, '-q --ignore-unmatch'))} --tag-name-filter cat"
        commits = " ".join(["HEAD", *("^" + base[:12] for base in brought.bases)])
        hint = (
            f"Deleting it later leaves it in history. Copy {scratch.root} out of the repository. Then, on that branch "
            f"with no uncommitted changes, run `git filter-branch -f {rewrite} -- {commits}` from the top "
            "folder; it keeps a backup under refs/original/. Or drop the commit with a rebase."
        )
    message = f"commit {brought.commit[:12]} ({shorten(brought.subject, 50)}) brings private scratch"
    yield Problem(committed, message, hint, path=scratch.path)


@rule("scratch-tracked", ERROR, mandatory=True)
def tracked(scratch: Scratch) -> Iterator[Problem]:
    """Git tracks a scratch file.

    An ignore line has no effect on a file that is already tracked. `guard scratch audit` shows what history holds.
    """
    yield Problem(tracked, "private scratch is tracked by git", _keep_out(scratch), path=scratch.path)


@rule("scratch-leftover", WARNING, advisory=True)
def leftover(scratch: Scratch) -> Iterator[Problem]:
    """A commit leaves alone scratch that an earlier one added.

    This never blocks, even with `--strict`. A check of the whole repository reports it as `scratch-tracked`.
    """
    yield Problem(
        leftover, "private scratch from an earlier commit is still tracked", _keep_out(scratch), path=scratch.path
    )


@rule("scratch-not-ignored", WARNING)
def not_ignored(scratch: Scratch) -> Iterator[Problem]:
    """A scratch file is neither tracked nor ignored.

    The next `git add -A` would stage it.
    """
    yield Problem(
        not_ignored, "private scratch is not ignored", f"Add `{scratch.ignore_line}` to .gitignore.", path=scratch.path
    )


@rule("scratch-link", WARNING)
def link(pointer: Pointer) -> Iterator[Problem]:
    """A symbolic link points into scratch.

    It dangles in every other clone.
    """
    message = f"this links to {quoted(pointer.target)}, which is private scratch that no other clone has"
    yield Problem(link, message, "Move the file out of scratch, or remove the link.", path=pointer.path)


@rule("scratch-citation", WARNING)
def citation(pointer: Pointer) -> Iterator[Problem]:
    """A newly staged line cites a scratch file that exists here.

    No other reader can open it. Plans and ignore files are exempt.
    """
    message = f"this cites {quoted(pointer.target)}, which is private scratch that no other reader can open"
    yield Problem(citation, message, "Write down here what it found.", pointer.line, pointer.column, path=pointer.path)


RULES = (staged, committed, tracked, leftover, not_ignored, link, citation)
