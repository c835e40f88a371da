"""The index: what is on disk, kept searchable in SQLite. Every commit asks whether there is one."""

import os


def index_file(git_dir: str) -> str:
    return os.path.join(git_dir, "guard", "index.db")


def is_present(index: str) -> bool:
    """A build that failed leaves an empty file."""
    return os.path.isfile(index) and os.path.getsize(index) > 0
