"""Newly staged lines that send the reader to a scratch file."""

import os
import re
from collections.abc import Iterable, Iterator

from guard.config.model import NAME as CONFIG_NAME
from guard.config.model import Config
from guard.config.plan_files import may_be_plan
from guard.core.text import decode
from guard.repo.listing import Entry
from guard.repo.scope import Scope
from guard.repo.snapshots.snapshot import Snapshot, join
from guard.scratch.rules import Pointer

_MAX_SIZE = 4 << 20  # a larger file is data, not something that people read
_MAX_PATH = 300


def citations(scope: Scope, config: Config, needles: list[str]) -> Iterator[Pointer]:
    snapshot, changes = scope.snapshot, scope.changes or {}
    sought = [needle.encode() for needle in needles]

    def citing(entries: Iterable[Entry]) -> Iterator[tuple[Entry, bytes]]:
        for entry, data in snapshot.read([entry for entry in entries if entry.is_file], _MAX_SIZE):
            if data and b"\0" not in data[:8000] and any(map(data.lower().__contains__, sought)):
                yield entry, data

    def lines(paths: Iterable[str]) -> set[bytes]:
        earlier = citing(entry for path in paths for entry in changes[path].before)
        return {line for _, data in earlier for line in data.splitlines()}

    files = [
        each
        for each in citing(e for e in scope.entries if not _is_exempt(e, config))
        if not may_be_plan(each[0].path, each[1], config)
    ]
    moved = lines(scope.deleted) if files else set()  # a line that only moves with its file is not new
    for entry, data in files:
        old = lines([entry.path]) | moved
        for number, line in enumerate(data.splitlines(), 1):
            if line not in old and any(map(line.lower().__contains__, sought)):
                for path, column in _cited(snapshot, config, entry.path, decode(line)):
                    yield Pointer(entry.path, path, number, column)


def _is_exempt(entry: Entry, config: Config) -> bool:
    name = entry.path.rpartition("/")[2]
    is_ignore_file = name.endswith("ignore") and "." in name
    return is_ignore_file or name in (CONFIG_NAME, ".gitattributes") or bool(config.scratch_root(entry.path))


def _cited(snapshot: Snapshot, config: Config, citing: str, line: str) -> Iterator[tuple[str, int]]:
    """Text does not show where a path starts or ends, so each likely cut is tried against the disk."""
    assert snapshot.repo
    text = line.replace("\\", "/")
    for root in re.finditer("|".join(re.escape(name + "/") for name in config.all_scratch_roots), text, re.IGNORECASE):
        lead = re.split(r"[^\w./~+-]", text[max(0, root.start() - _MAX_PATH) : root.start()])[-1]
        rest = text[root.end() : root.end() + _MAX_PATH].replace("%20", " ")
        ends = [end.start() for end in re.finditer(r"[^A-Za-z0-9/]|$", rest)][:12]
        starts = (lead, join(citing.rpartition("/")[0], lead or "./"), "")
        for path in (snapshot.resolve(start + root[0] + rest[:end]) for start in starts for end in ends):
            if (
                path
                and "\0" not in path
                and config.scratch_root(path)
                and os.path.isfile(join(snapshot.repo.root, path))
            ):
                yield path, root.start() - len(lead) + 1
                break
