"""What `git add` makes of a file on disk, after line-end settings, filters and encodings."""

import copy
import os
import re
from collections.abc import Iterator, Sequence

from guard.core.text import decode
from guard.repo.git import Repo
from guard.repo.listing import Entry
from guard.repo.snapshots.blobs import read_blobs

MAX_PATHSPECS = 100  # beyond this, git is quicker to look at everything, and Windows' command line is full
_STORED_WITH_CRLF = r"(?:^|\0)i/(?:crlf|mixed) +\S+ +attr/(?:text=auto[^\t]*| *)\t([^\0]*)"


def batches(paths: Sequence[str]) -> Iterator[Sequence[str]]:
    for start in range(0, len(paths), MAX_PATHSPECS):
        yield paths[start : start + MAX_PATHSPECS]


def blob_ids(repo: Repo, files: list[Entry], *options: str) -> list[str]:
    if not files:
        return []
    return repo.words("hash-object", *options, "--stdin-paths", lines=(_c_quoted(file.path) for file in files))


def _c_quoted(path: str) -> str:
    return '"' + re.sub(r'["\\\n\r]', lambda char: f"\\{ord(char[0]):03o}", path) + '"'


def keeping_crlf(repo: Repo, files: list[Entry]) -> list[Entry]:
    """Where git guesses what is text, `git add` spares a file that is stored with CRLF. `hash-object` does not."""
    kept = set()
    for paths in batches([file.path for file in files]):
        kept.update(re.findall(_STORED_WITH_CRLF, decode(repo.run("ls-files", "--eol", "-z", "--", *paths))))
    return [file for file in files if file.path in kept]


def converted(repo: Repo, files: list[Entry], limit: int) -> list[bytes | None]:
    """Git shows such content only once it is stored, so it is stored in a folder that is then thrown away."""
    if not files:
        return []
    import tempfile  # slow to import, and few repositories have a filter

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as objects:
        aside = copy.copy(repo)
        aside.env = repo.env | {"GIT_OBJECT_DIRECTORY": objects}
        aside.idle_readers = {}
        contents = list(read_blobs(aside, blob_ids(aside, files, "-w"), limit))
        reader = aside.idle_readers.get(os.getpid())
        if reader:
            reader.finish()
        return contents
