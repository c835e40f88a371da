"""Newly staged lines that send the reader to a scratch file."""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from guard.config.model import NAME as CONFIG_NAME
from guard.config.model import Config
from guard.config.plan_files import may_be_plan
from guard.core.paths import base_name, folder_of, join
from guard.core.rule import Problem
from guard.core.text import decode, quoted
from guard.repo.listing import Entry
from guard.repo.scope import Scope
from guard.repo.snapshots.snapshot import Snapshot
from guard.scratch import rules
from guard.scratch.find import sieve

_MAX_SIZE = 4 << 20  # a larger file is data, not something that people read
_MAX_MENTIONS = 1000  # in one file. Each takes dozens of looks at the disk
_MAX_PATH = 300
_MAX_ENDS = 12  # the places at which one path is tried to end


class _Mention(NamedTuple):
    """A scratch root's name in a file's text."""

    line: int
    column: int
    lead: str  # what stands before the root and could be part of a path
    root: str  # with its slash
    rest: str


def citations(scope: Scope, config: Config) -> Iterator[Problem]:
    snapshot = scope.snapshot
    changes = scope.changes or {}
    staged = [entry for entry in scope.entries if not _is_exempt(entry, config)]
    citing = {}
    for entry, data in _texts(snapshot, staged, config):
        if not may_be_plan(entry.path, data, config):
            citing[entry.path] = data
    if not citing:
        return
    # A line that only moves with its file is not new.
    moved = _lines(snapshot, [entry for path in scope.deleted for entry in changes[path].before], config)
    for path, data in citing.items():
        old = _lines(snapshot, changes[path].before, config)
        lines = enumerate(data.splitlines(), 1)
        new = {number: line for number, line in lines if line not in old and line not in moved}
        for mention in islice(_mentions(new, config), _MAX_MENTIONS):
            cited = _cited(snapshot, config, path, mention)
            if cited:
                message = f"this cites {quoted(cited)}, which is private scratch that no other reader can open"
                hint = "Write down here what it found."
                yield Problem(rules.CITATION, message, hint, mention.line, mention.column, path=path)


def _is_exempt(entry: Entry, config: Config) -> bool:
    name = base_name(entry.path)
    is_ignore_file = name.endswith("ignore") and "." in name
    return is_ignore_file or name in (CONFIG_NAME, ".gitattributes") or bool(config.scratch_root(entry.path))


def _texts(snapshot: Snapshot, entries: Iterable[Entry], config: Config) -> Iterator[tuple[Entry, bytes]]:
    """The text files that may name a scratch root."""
    may_name_scratch = sieve(config)
    for entry, data in snapshot.read([entry for entry in entries if entry.is_file], _MAX_SIZE):
        if data and b"\0" not in data[:8000] and may_name_scratch(data):
            yield entry, data


def _lines(snapshot: Snapshot, entries: Iterable[Entry], config: Config) -> set[bytes]:
    return {line for _, data in _texts(snapshot, entries, config) for line in data.splitlines()}


def _mentions(lines: dict[int, bytes], config: Config) -> Iterator[_Mention]:
    roots = re.compile("|".join(re.escape(name + "/") for name in config.all_scratch_roots), re.IGNORECASE)
    for number, line in lines.items():
        text = decode(line).replace("\\", "/")
        for root in roots.finditer(text):
            before = text[max(0, root.start() - _MAX_PATH) : root.start()]
            lead = re.split(r"[^\w./~+-]", before)[-1]
            rest = text[root.end() : root.end() + _MAX_PATH].replace("%20", " ")
            yield _Mention(number, root.start() - len(lead) + 1, lead, root[0], rest)


def _cited(snapshot: Snapshot, config: Config, citing: str, mention: _Mention) -> str | None:
    """Text does not show where a path starts or ends, so each likely cut is tried against the disk."""
    assert snapshot.repo
    ends = [end.start() for end in re.finditer(r"[^A-Za-z0-9/]|$", mention.rest)]
    beside_the_file = join(folder_of(citing), mention.lead or "./")
    for start in (mention.lead, beside_the_file, ""):
        for end in ends[:_MAX_ENDS]:
            path = snapshot.resolve(start + mention.root + mention.rest[:end])
            if path and config.scratch_root(path) and os.path.isfile(join(snapshot.repo.root, path)):
                return path
    return None
