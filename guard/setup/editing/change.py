"""An edit to one file."""

import os
import shutil
from typing import NamedTuple

from guard.core.files import unused_name, write_atomically
from guard.core.text import encode


class Change(NamedTuple):
    path: str
    old: str
    new: str
    executable: bool = False
    keep_as: str | None = None  # where the file that is there goes, if the new one takes its place
    by_hand: bool = False  # guard cannot make it safely, and `new` is only the lines to add

    def make(self) -> str | None:
        """Returns where an older kept hook was put, if one was in the way."""
        os.makedirs(os.path.dirname(self.path), exist_ok=True)
        older = None
        if self.keep_as:
            older = _keep(self.path, self.keep_as)
        if self.executable:
            write_atomically(self.path, encode(self.new), 0o755)
        else:
            write_atomically(os.path.realpath(self.path), encode(self.new))
        return older


def _keep(hook: str, kept: str) -> str | None:
    """Copies rather than moves, so that there is no moment without a hook."""
    older = None
    if os.path.lexists(kept):  # something overwrote guard's hook, or an install was cut short
        if _content(kept) == _content(hook):
            shutil.copymode(hook, kept, follow_symlinks=False)
            return None
        older = unused_name(lambda number: f"{kept}.{number}")
        os.rename(kept, older)
    content = _content(hook)
    if isinstance(content, str):
        os.symlink(content, kept)
    else:
        write_atomically(kept, content, os.stat(hook).st_mode & 0o7777)
    return older


def _content(path: str) -> str | bytes:
    """A file's bytes, or where a link leads."""
    if os.path.islink(path):
        return os.readlink(path)
    with open(path, "rb") as file:
        return file.read()
