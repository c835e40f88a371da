"""What changed, as a value apart from any snapshot."""

from collections.abc import Iterator
from typing import NamedTuple

from guard.core.text import split_nul
from guard.repo.listing import Entry

# Submodules are named here because `diff.ignoreSubmodules` and .gitmodules could otherwise hide one.
RAW_DIFF = ("-z", "--raw", "--no-abbrev", "--no-renames", "--ignore-submodules=none")
_ABSENT = "000000"


class Change(NamedTuple):
    path: str
    status: str  # git's letter
    mode: str
    oid: str
    before: tuple[Entry, ...]  # the path in each of the commits that this is compared with, where it was there
    commit: str = ""

    @property
    def is_deletion(self) -> bool:
        return self.mode == _ABSENT

    @property
    def entry(self) -> Entry:
        return Entry(self.mode, self.oid, self.path)

    @property
    def after(self) -> Entry | None:
        if self.is_deletion:
            return None
        return self.entry


Changes = dict[str, Change]


def parse_raw(output: bytes) -> Iterator[Change]:
    """Reads `--raw -z` output, also in the combined form of merges and with the commit ids of `diff-tree --stdin`."""
    fields = iter(split_nul(output))
    commit = ""
    for field in fields:
        if field.startswith(":"):
            yield _change(field, next(fields), commit)
        else:
            commit = field


def _change(header: str, path: str, commit: str) -> Change:
    """The header has a mode for each side, then an id for each side, then the status. The new side comes last."""
    *words, status = header.lstrip(":").split(" ")
    sides = len(words) // 2
    *earlier, now = [Entry(mode, oid, path) for mode, oid in zip(words[:sides], words[sides:], strict=True)]
    before = tuple(entry for entry in earlier if entry.mode != _ABSENT)
    return Change(path, status, now.mode, now.oid, before, commit)


def by_path(output: bytes) -> Changes:
    return {change.path: change for change in parse_raw(output)}


def in_all(diffs: list[Changes]) -> Changes:
    """The paths that differ from every base. Whatever one of the bases already has is old."""
    first, *others = diffs
    if not others:
        return first
    common = {}
    for path, change in first.items():
        if all(path in diff for diff in others):
            before = tuple(entry for diff in diffs for entry in diff[path].before)
            common[path] = change._replace(before=before)
    return common


def undone(changes: Changes) -> dict[str, Entry | None]:
    """Each changed path as it was, or None for a new one. Of a merge's bases, the first that had the path counts."""
    return {path: next(iter(change.before), None) for path, change in changes.items()}
