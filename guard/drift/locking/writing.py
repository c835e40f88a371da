"""The text of `guard.lock`, which is laid out for git to merge.

Git cannot merge changes to neighbouring lines, or two insertions in one place. So a line that an edit changes stands
between lines that it leaves alone, and the skills are spread over sections by a hash of their path, which keeps new
skills with like names apart. There is no timestamp and no digest of the whole, on which every merge would conflict.
"""

import json
import re
import zlib
from collections.abc import Iterable, Iterator

from guard.core.text import encode
from guard.drift.records import COMMAND, HOOK, NOTHING, SCRIPT, TOOL, Record

VERSION = 2
_SECTIONS = 16
_HEADER = f"""\
# What each skill can do or run. Written by `guard skills lock`; after a conflict, run that again.
# The numbered lines keep new entries apart, so that git can merge them.
version: {VERSION}
"""
FOOTER = "# end"
# A fixed list, since what Python calls printable changes with its version. These could hide or reorder text.
_INVISIBLE = (
    "[\x7f-\xa0\xad\u061c\u200b-\u200f\u2028-\u202e\u2060-\u2069\ud800-\udfff\ufeff\ufffe\uffff\U000e0000-\U000e007f]"
)


def render(pins: Iterable[str], records: dict[str, Record]) -> bytes:
    lines = [f"  - pin: {_quote(pin or '.')}" for pin in sorted(pins, key=encode)]
    if lines:
        lines = ["pins:", *lines, ""]
    sections: list[list[str]] = [[] for _ in range(_SECTIONS)]
    for folder in sorted(records, key=encode):
        if records[folder] != NOTHING:
            sections[zlib.crc32(encode(folder)) % _SECTIONS] += _block(folder, records[folder])
    for number, section in enumerate(sections, 1):
        lines += [f"# {number}", *section]
    return "\n".join([_HEADER, *lines, FOOTER, ""]).encode()


def _block(folder: str, record: Record) -> Iterator[str]:
    yield f"{_quote(folder or '.')}:"
    powers = sorted(record.powers)
    if record.is_manual:
        yield from ("  - disable-model-invocation: true", "")
    for kind in (TOOL, HOOK, COMMAND):
        lines = [f"  - {kind}: {_legible(power.value)}" for power in powers if power.kind == kind]
        if lines:
            yield from (*lines, "")
    for power in powers:
        if power.kind == SCRIPT:
            yield from (f"  - {SCRIPT}: {_quote(power.value)}", f"    blob: {power.blob}", "")
    if record.fingerprint:
        yield f"  - content: {record.fingerprint.content}"
        yield f"    description: {record.fingerprint.description}"
        yield f"    name: {_quote(record.fingerprint.name)}"
        yield f"    files: {record.fingerprint.files}"
        yield ""


def _legible(text: str) -> str:
    """In single quotes where that spares the reader backslashes, as in most hooks."""
    if '"' in text and "'" not in text and text.isascii() and text.isprintable():
        return f"'{text}'"
    return _quote(text)


def _quote(text: str) -> str:
    quoted = json.dumps(text, ensure_ascii=False)
    if quoted.isascii() and "\x7f" not in quoted:  # spares most runs the compiling of the pattern
        return quoted
    return re.sub(_INVISIBLE, lambda char: json.dumps(char[0])[1:-1], quoted)
