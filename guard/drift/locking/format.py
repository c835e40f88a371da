"""The format of `guard.lock`, which is laid out for git to merge.

Git cannot merge changes to neighbouring lines, or two insertions in one place. So a line that an edit changes stands
between lines that it leaves alone, and the skills are spread over sections by a hash of their path, which keeps new
skills with like names apart. There is no timestamp and no digest of the whole, on which every merge would conflict.
"""

import json
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress

from guard.core.errors import GuardError
from guard.core.text import decode, encode
from guard.drift.records import COMMAND, HOOK, NOTHING, SCRIPT, TOOL, Fingerprint, Power, Record, digest_record
from guard.skills.find import LOCK_FILE

VERSION = 2
EVERYTHING = ""  # the pin of the root

_SECTIONS = 16
_HEADER = f"""\
# What each skill can do or run. Written by `guard skills lock`; after a conflict, run that again.
# The numbered lines keep new entries apart, so that git can merge them.
version: {VERSION}
"""
_FOOTER = "# end"
_TEXT = r'"[^"\\\n]*(?:\\.[^"\\\n]*)*"'
_PIN = rf"  - pin: ({_TEXT})"
_START = rf"(?:#.*\n|\n)*version: ([12])\n+(?:pins:\n((?:{_PIN}\n)+))?(?:#.*\n|\n)*"
_ITEM = (
    rf"  - (?P<kind>{TOOL}|{HOOK}|{COMMAND}): (?P<value>{_TEXT})\n"
    rf"|  - {SCRIPT}: (?P<script>{_TEXT})\n    blob: (?P<blob>\w+)\n"
    r"|  - (?P<manual>disable-model-invocation): true\n"
    r"|  - content: (?P<content>\w+)\n    description: (?P<description>\w+)\n"
    rf"    name: (?P<name>{_TEXT})\n    files: (?P<files>\w+)\n"
    r"|(?:#.*)?\n"
)
_BLOCK_1 = (
    rf"  name: (?P<name>{_TEXT})\n  content: (?P<content>\w+)\n  description: (?P<description>\w+)\n"
    r"  files: (?P<files>\w+)\n(?:  allowed-tools: (?P<tools>.+)\n)?\n*"
)
# A fixed list, since what Python calls printable changes with its version. These could hide or reorder text.
_INVISIBLE = (
    "[\x7f-\xa0\xad\u061c\u200b-\u200f\u2028-\u202e\u2060-\u2069\ud800-\udfff\ufeff\ufffe\uffff\U000e0000-\U000e007f]"
)


class DamagedError(GuardError):
    exit_code = 1

    def __init__(self, cause: str, line: int | None = None) -> None:
        place = LOCK_FILE
        if line:
            place += f":{line}"
        super().__init__(f"{place}: {cause}; `guard skills lock` writes it anew")
        self.cause = cause
        self.line = line


class NewerError(GuardError):
    def __init__(self, version: str) -> None:
        super().__init__(f"{LOCK_FILE} has format version {version}, which is newer than this guard; upgrade guard")
        self.version = version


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
    return "\n".join([_HEADER, *lines, _FOOTER, ""]).encode()


def _block(folder: str, record: Record) -> Iterator[str]:
    yield f"{_quote(folder or '.')}:"
    powers = sorted(record.powers)
    declared = []
    if record.is_manual:
        declared.append("  - disable-model-invocation: true")
    for kind in (TOOL, HOOK, COMMAND):
        declared += [f"  - {kind}: {_quote(power.value)}" for power in powers if power.kind == kind]
    if declared:
        yield from (*declared, "")
    for power in powers:
        if power.kind == SCRIPT:
            yield from (f"  - {SCRIPT}: {_quote(power.value)}", f"    blob: {power.blob}", "")
    if record.fingerprint:
        yield f"  - content: {record.fingerprint.content}"
        yield f"    description: {record.fingerprint.description}"
        yield f"    name: {_quote(record.fingerprint.name)}"
        yield f"    files: {record.fingerprint.files}"
        yield ""


class Lock:
    """A lock that was read. An entry is parsed only when it is asked for, so a commit pays for its own skills."""

    def __init__(self, data: bytes | None) -> None:
        if data is None:
            raise DamagedError("it is not a regular file, or is larger than the limit of 64 MiB")
        self._text = _text_of(data)
        start = re.match(_START, self._text)
        body, footer, rest = self._text.rpartition("\n" + _FOOTER)
        if not start or not footer or rest.strip() or has_conflict(data):
            refuse_newer(data)
            raise self._damage(len(self._text) if start else 0)
        self.version = int(start[1])
        self.pins = pins_in(encode(start[0]))
        self.blocks: dict[str, str] = {}  # each skill's entry, from the character after the first quote
        self._offsets: dict[str, int] = {}
        self._split(body, start.end() - 1)

    def _split(self, body: str, offset: int) -> None:
        stray, *blocks = body[offset:].split('\n"')
        if stray:
            raise self._damage(offset + 1)
        for block in blocks:
            offset += 1
            try:
                folder = _unquote_path('"' + block[: block.index(":\n")])
            except ValueError:
                raise self._damage(offset) from None
            if folder in self.blocks:
                raise DamagedError("a skill is listed twice", self._line(offset))
            self.blocks[folder] = block
            self._offsets[folder] = offset
            offset += 1 + len(block)

    def record(self, folder: str) -> Record:
        if folder not in self.blocks:
            return NOTHING
        lines = self.blocks[folder].partition("\n")[2] + "\n"
        try:
            if self.version == 1:
                return _record_1(lines)
            return _record(lines)
        except (ValueError, RecursionError):
            raise self._damage(self._offsets[folder]) from None

    def _damage(self, offset: int) -> DamagedError:
        conflict = re.search(r"(?m)^(<{7}|={7}|>{7})", self._text)
        if conflict:
            return DamagedError("a merge conflict is unresolved", self._line(conflict.start()))
        return DamagedError("this is not what guard writes", self._line(offset))

    def _line(self, offset: int) -> int:
        return self._text.count("\n", 0, offset) + 1


def _record(lines: str) -> Record:
    powers = set()
    record = NOTHING
    end = 0
    for item in re.finditer(_ITEM, lines):
        if item.start() != end:
            break
        end = item.end()
        if item["kind"]:
            powers.add(Power(item["kind"], _unquote(item["value"])))
        elif item["script"]:
            powers.add(Power(SCRIPT, _unquote_path(item["script"]), item["blob"]))
        elif item["manual"]:
            record = record._replace(is_manual=True)
        elif item["content"]:
            record = record._replace(fingerprint=_fingerprint(item))
    if end != len(lines):
        raise ValueError
    return record._replace(powers=frozenset(powers))


def _record_1(lines: str) -> Record:
    block = re.fullmatch(_BLOCK_1, lines)
    if not block:
        raise ValueError
    return digest_record(_fingerprint(block), block["tools"] or "")


def _fingerprint(fields: re.Match[str]) -> Fingerprint:
    return Fingerprint(fields["content"], fields["description"], _unquote(fields["name"]), fields["files"])


def pins_in(data: bytes) -> set[str]:
    """Every pin that can still be made out, on either side of a conflict. Version 1 pinned everything."""
    text = "\n" + _text_of(data)
    pins = set()
    if "\nversion: 1\n" in text:
        pins.add(EVERYTHING)
    for quoted in re.findall("\n" + _PIN, text):
        with suppress(ValueError):
            pins.add(_unquote_path(quoted))
    return pins


def has_conflict(data: bytes) -> bool:
    return data.startswith(b"<<<<<<<") or b"\n<<<<<<<" in data


def refuse_newer(data: bytes) -> None:
    """Looks at both sides of a conflict, and does not count on a later format keeping this one's syntax."""
    for version in re.findall(rb'(?m)^[^\w\n]*version"? ?[:=] *"?(\d{1,9})', data.replace(b"\0", b"")):
        if int(version) > VERSION:
            raise NewerError(version.decode())


def _text_of(data: bytes) -> str:
    return decode(data).removeprefix("\ufeff").replace("\r\n", "\n")


def _quote(text: str) -> str:
    quoted = json.dumps(text, ensure_ascii=False)
    if quoted.isascii() and "\x7f" not in quoted:
        return quoted
    return re.sub(_INVISIBLE, lambda char: json.dumps(char[0])[1:-1].replace("\x7f", "\\u007f"), quoted)


def _unquote(text: str) -> str:
    if "\\" not in text and text.count('"') == 2 and text.endswith('"'):
        return text[1:-1]
    return str(json.loads(text))


def _unquote_path(text: str) -> str:
    path = _unquote(text)
    encode(path)  # raises for what no file can be called
    if path == ".":
        return ""
    return path
