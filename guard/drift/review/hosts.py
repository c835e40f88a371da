"""The hosts that a skill's text and scripts name."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from guard.core.text import decode
from guard.drift.compare import Delta
from guard.drift.records import Skill
from guard.repo.listing import Entry
from guard.repo.snapshots.snapshot import Snapshot

HOST = "host"

_MAX_SIZE = 16 << 20
# What stands before an `@` is a user's name, however much it looks like a host.
_ADDRESS = r"""://(?:[^\s/\\@?#"'`<>]{0,256}@)?(\w[\w.-]*|\[[0-9a-fA-F:.]+\])"""
_WEB = ("http", "https", "ws", "wss", "ftp", "ftps", "ssh", "git")
_SERVICES = ("tcp", "smtp", "postgres", "postgresql", "mysql", "redis", "mongodb", "mongodb+srv")
_SCHEMES = _WEB + _SERVICES
_LONGEST_SCHEME = max(map(len, _SCHEMES))
_REMOTE = r"git@([\w.-]+):"  # git's short form of ssh://
_TEXT_FILES = (".md", ".mdx", ".markdown", ".rst", ".txt")


class Hosts(NamedTuple):
    gains: tuple[Delta, ...]
    losses: tuple[Delta, ...]


def changed_hosts(snapshot: Snapshot, pairs: dict[str, tuple[Skill | None, Skill | None]]) -> dict[str, Hosts]:
    """For each skill as it was and as it is. Files that stay the same are read only if the others differ in a host."""
    texts = {key: (_texts(old), _texts(new)) for key, (old, new) in pairs.items()}
    named = _read(snapshot, (file for old, new in texts.values() for file in old ^ new))
    differing = {}
    for key, (old, new) in texts.items():
        if _all(named, old - new) != _all(named, new - old):
            differing[key] = old, new
    named |= _read(snapshot, (file for old, new in differing.values() for file in old & new))
    found = {}
    for key, (old, new) in differing.items():
        before, after = _all(named, old), _all(named, new)
        _, skill = pairs[key]
        in_scripts = set()
        if skill:
            in_scripts = _all(named, new.intersection(skill.scripts.values()))
        gains = [Delta(HOST, host, in_script=host in in_scripts) for host in sorted(after - before)]
        gains.sort(key=lambda gain: not gain.in_script)
        found[key] = Hosts(tuple(gains), tuple(Delta(HOST, host) for host in sorted(before - after)))
    return found


def _texts(skill: Skill | None) -> set[Entry]:
    if not skill:
        return set()
    pages = [entry for path, entry in skill.files.items() if path.lower().endswith(_TEXT_FILES)]
    return {entry for entry in (skill.main, *pages, *skill.scripts.values()) if entry.is_file}


def _read(snapshot: Snapshot, files: Iterable[Entry]) -> dict[Entry, set[str]]:
    return {file: hosts_in(decode(data or b"")) for file, data in snapshot.read(set(files), _MAX_SIZE)}


def _all(named: dict[Entry, set[str]], files: set[Entry]) -> set[str]:
    return {host for file in files for host in named[file]}


def hosts_in(text: str) -> set[str]:
    found = {host.lower() for host in re.findall(_REMOTE, text)}
    for address in re.finditer(_ADDRESS, text):
        scheme = text[max(address.start() - _LONGEST_SCHEME, 0) : address.start()].lower()
        if scheme.endswith(_SCHEMES):
            found.add(address[1].rstrip("._-").lower())
    return found - {""}
