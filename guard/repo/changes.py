"""What changed, as a value apart from any snapshot."""

from collections.abc import Iterator
from typing import NamedTuple

from guard.core.text import decode
from guard.repo.listing import Entry

# Submodules are named here because `diff.ignoreSubmodules` and .gitmodules could otherwise hide one.
RAW_DIFF = ("-z", "--raw", "--no-abbrev", "--no-renames", "--ignore-submodules=none")


class Change(NamedTuple):
    path: str
    status: str  # git's letter
    mode: str
    oid: str
    before: tuple[Entry, ...]  # the path in each of the commits that this is compared with, where it was there
    commit: str = ""

    @property
    def is_deletion(self) -> bool:
        return self.mode == "000000"

    @property
    def entry(self) -> Entry:
        return Entry(self.mode, self.oid, self.path)


Changes = dict[str, Change]


def parse_raw(output: bytes) -> Iterator[Change]:
    """Reads `--raw -z` output, also in the combined form of merges and with the commit ids of `diff-tree --stdin`."""
    fields, commit = iter(decode(output).split("\0")[:-1]), ""
    for field in fields:
        if not field.startswith(":"):
            commit = field
            continue
        *words, status = field.lstrip(":").split(" ")
        modes, oids, path = words[: len(words) // 2], words[len(words) // 2 :], next(fields)
        before = tuple(Entry(mode, oid, path) for mode, oid in zip(modes[:-1], oids, strict=False) if mode != "000000")
        yield Change(path, status, modes[-1], oids[-1], before, commit)


def in_all(diffs: list[Changes]) -> Changes:
    """The paths that differ from every base. Whatever one of the bases already has is old."""
    first, *others = diffs
    if not others:
        return first
    return {
        path: change._replace(before=tuple(entry for diff in diffs for entry in diff[path].before))
        for path, change in first.items()
        if all(path in diff for diff in others)
    }
