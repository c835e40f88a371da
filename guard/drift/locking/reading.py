"""Reading `guard.lock`, in version 1 or 2, and what can be saved from a damaged one."""

import json
import re
from contextlib import suppress

from guard.config.model import LOCK_FILE
from guard.core.errors import GuardError
from guard.core.text import decode, encode
from guard.drift.locking.writing import FOOTER, VERSION
from guard.drift.records import COMMAND, HOOK, NOTHING, SCRIPT, TOOL, Fingerprint, Power, Record, digest_record

EVERYTHING = ""  # the pin of the root

_TEXT = r'"[^"\\\n]*(?:\\.[^"\\\n]*)*"'
_PIN = rf"  - pin: ({_TEXT})"
_GAP = r"(?:#.*\n|\n)*"
_OPENING = rf"{_GAP}(?:---\n{_GAP})?"
_START = rf"{_OPENING}version: ([12])\n{_GAP}(?:pins:\n{_GAP}(?:{_PIN}\n{_GAP})*)?"
_BEFORE_COMMENT = rf"(?:{_TEXT}?|'[^']*'?|[^#\"']+)*"  # a quote that is not closed runs to the end, and is read once
_ITEM = (
    rf"  - (?P<kind>{TOOL}|{HOOK}|{COMMAND}): (?P<value>{_TEXT}|'[^'\n]*')\n"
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


class DamagedError(GuardError):
    exit_code = 1

    def __init__(self, cause: str, line: int | None = None) -> None:
        place = LOCK_FILE
        if line:
            place += f":{line}"
        super().__init__(f"{place}: {cause}; `guard skills lock` writes it anew")
        self.cause = cause
        self.line = line


class _ItemError(Exception):
    """At this offset in an entry's lines stands nothing that guard writes."""

    def __init__(self, offset: int) -> None:
        self.offset = offset


class NewerError(GuardError):
    def __init__(self, version: str) -> None:
        super().__init__(f"{LOCK_FILE} has format version {version}, which is newer than this guard; upgrade guard")
        self.version = version


class Lock:
    """A lock that was read. An entry is parsed only when it is asked for, so a commit pays for its own skills."""

    def __init__(self, data: bytes | None) -> None:
        if data is None:
            raise DamagedError("it is not a regular file, or is larger than the limit of 64 MiB")
        self._text = _text_of(data)
        start = re.match(_START, self._text)
        body, footer, rest = self._text.rpartition("\n" + FOOTER)
        if not start or not footer or rest.strip() or has_conflict(data):
            _refuse_newer(data)
            sound = self._text if start else _start_of(self._text, _OPENING)
            raise self._damage(len(sound))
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
        heading, _, lines = self.blocks[folder].partition("\n")
        try:
            if self.version == 1:
                return _record_1(lines + "\n")
            return _record(lines + "\n")
        except _ItemError as error:
            first_item = self._offsets[folder] + len(f'"{heading}\n')
            raise self._damage(first_item + error.offset) from None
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
    while end < len(lines):
        item = re.compile(_ITEM).match(lines, end)
        if not item:
            raise _ItemError(end)
        end = item.end()
        if item["kind"]:
            powers.add(Power(item["kind"], _unquote(item["value"])))
        elif item["script"]:
            powers.add(Power(SCRIPT, _unquote_path(item["script"]), item["blob"]))
        elif item["manual"]:
            record = record._replace(is_manual=True)
        elif item["content"]:
            record = record._replace(fingerprint=_fingerprint(item))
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
    text = "\n" + decode(data).removeprefix("\ufeff")  # a pass through every line would slow each review
    versions = re.findall(r"\n(version: .*)(?=\n)", text)
    pins = set()
    if "version: 1" in map(_as_written, versions):
        pins.add(EVERYTHING)
    for quoted in re.findall("\n" + _PIN, text):
        with suppress(ValueError):
            pins.add(_unquote_path(quoted))
    return pins


def has_conflict(data: bytes) -> bool:
    return data.startswith(b"<<<<<<<") or b"\n<<<<<<<" in data


def _refuse_newer(data: bytes) -> None:
    """Looks at both sides of a conflict, and does not count on a later format keeping this one's syntax."""
    for version in re.findall(rb'(?m)^[^\w\n]*version"? ?[:=] *"?(\d{1,9})', data.replace(b"\0", b"")):
        if int(version) > VERSION:
            raise NewerError(version.decode())


def _text_of(data: bytes) -> str:
    lines = decode(data).removeprefix("\ufeff").split("\n")
    return "\n".join(map(_as_written, lines))


def _as_written(line: str) -> str:
    """Without what a checkout or a hand may have left at its end."""
    if "#" in line and not line.startswith("#"):
        line = _start_of(line, _BEFORE_COMMENT)
    return line.rstrip(" \t\r")


def _start_of(text: str, pattern: str) -> str:
    """For a pattern that can match nothing."""
    start = re.match(pattern, text)
    assert start
    return start[0]


def _unquote(text: str) -> str:
    if text.startswith("'"):
        return text[1:-1]
    if "\\" not in text and text.count('"') == 2 and text.endswith('"'):
        return text[1:-1]
    return str(json.loads(text))


def _unquote_path(text: str) -> str:
    path = _unquote(text)
    encode(path)  # raises for what no file can be called
    if path == ".":
        return ""
    return path
