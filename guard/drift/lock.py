"""The format of `guard.lock`.

Each skill has a block with one fact a line, between lines that never change, so that git merges edits to different
skills. There is no timestamp and no digest of the whole, which every merge would conflict on.
"""

import json
import os
import re
from contextlib import suppress

from guard.core.errors import GuardError
from guard.core.files import file_inside, read_limited, write_atomically
from guard.core.text import decode, encode
from guard.drift.fingerprint import Fingerprint, fingerprints
from guard.repo.listing import Entry
from guard.repo.snapshots.snapshot import Snapshot, join
from guard.skills.examiner import Examiner
from guard.skills.find import LOCK_FILE, SKILL_FILE, Skills

VERSION = 1
MAX_SIZE = 64 << 20

_HEADER = f"# Written by `guard skills lock`. After a conflict, run that again.\nversion: {VERSION}\n\n"
_FOOTER = "# end\n"
_TEXT = r'"[^"\\\n]*(?:\\.[^"\\\n]*)*"'
_BLOCK = re.compile(
    rf"({_TEXT}):\n  name: ({_TEXT})\n  content: (\w+)\n  description: (\w+)\n  files: (\w+)\n"
    r"(?:  allowed-tools: (.+)\n)?\n*"
)
# A fixed list, since what Python calls printable changes with its version. These could hide or reorder text.
_INVISIBLE = "[\x7f-\xa0\xad\u061c\u200b-\u200f\u2028-\u202e\u2060-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"


class DamagedError(GuardError):
    exit_code = 1

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(f"{LOCK_FILE}{f':{line}' if line else ''}: {cause}; `guard skills lock` writes it anew")
        self.cause, self.line = cause, line


class NewerError(GuardError):
    def __init__(self, version: str) -> None:
        super().__init__(f"{LOCK_FILE} has format version {version}, which is newer than this guard; upgrade guard")
        self.version = version


def render(skills: dict[str, Fingerprint]) -> bytes:
    blocks = [
        f"{_quote(path or '.')}:\n  name: {_quote(skill.name)}\n  content: {skill.content}\n"
        f"  description: {skill.description}\n  files: {skill.files}\n"
        + (f"  allowed-tools: {skill.tools}\n\n" if skill.tools else "\n")
        for path, skill in sorted(skills.items(), key=lambda item: encode(item[0]))
    ]
    return (_HEADER + "".join(blocks) + _FOOTER).encode()


def _quote(text: str) -> str:
    quoted = json.dumps(text, ensure_ascii=False)
    return quoted if quoted.isascii() else re.sub(_INVISIBLE, lambda char: f"\\u{ord(char[0]):04x}", quoted)


def _unquote(text: str) -> str:
    return str(json.loads(text)) if "\\" in text else text[1:-1]


def _refuse_newer(data: bytes) -> None:
    """Looks at both sides of a conflict, and does not count on a later format keeping this one's syntax."""
    for version in re.findall(rb'(?m)^[^\w\n]*version"? ?[:=] *"?(\d{1,9})', data.replace(b"\0", b"")):
        if int(version) > VERSION:
            raise NewerError(version.decode())


def parse(data: bytes | None) -> dict[str, Fingerprint]:
    if data is None:
        raise DamagedError("it is larger than the limit of 64 MiB")
    text = decode(data).removeprefix("\ufeff").replace("\r\n", "\n")
    try:
        return _parse(text)
    except DamagedError:
        _refuse_newer(data)
        raise


def _parse(text: str) -> dict[str, Fingerprint]:
    skills: dict[str, Fingerprint] = {}
    header = re.match(rf"(#.*\n|\n)*version: {VERSION}\n+", text)
    at = header.end() if header else 0
    while header and (block := _BLOCK.match(text, at)):
        try:
            path, name = _unquote(block[1]), _unquote(block[2])
            encode(path)
        except ValueError:
            break
        if (folder := "" if path == "." else path) in skills:
            raise DamagedError("a skill is listed twice", text.count("\n", 0, at) + 1)
        skills[folder] = Fingerprint(name, block[3], block[4], block[5], block[6] or "")
        at = block.end()
    if header and text[at:].strip() == _FOOTER.strip():
        return skills
    if conflict := re.search(r"(?m)^(<{7}|={7}|>{7})", text):
        raise DamagedError("a merge conflict is unresolved", text.count("\n", 0, conflict.start()) + 1)
    raise DamagedError("this is not what guard writes", text.count("\n", 0, at) + 1)


def read(snapshot: Snapshot, entry: Entry) -> dict[str, Fingerprint]:
    if not entry.is_file:
        raise DamagedError("it is not a regular file")
    return parse(snapshot.read_one(entry, MAX_SIZE))


def visible(locked: dict[str, Fingerprint], skills: Skills) -> dict[str, Fingerprint]:
    """Without what the config excludes."""
    return {folder: each for folder, each in locked.items() if not skills.config.hides(join(folder, SKILL_FILE))}


def write(root: str, skills: Skills) -> bool:
    """Returns whether the file changed. A checkout's CRLF line ends alone are no reason to write."""
    path, data = os.path.join(root, LOCK_FILE), render(fingerprints(skills, Examiner(skills.snapshot)))
    if file_inside(root, LOCK_FILE) and not os.path.islink(path):
        old = read_limited(path, MAX_SIZE) or b""
        if old.replace(b"\r\n", b"\n") == data:
            return False
        with suppress(DamagedError):
            parse(old)  # raises for a newer version
    write_atomically(path, data)
    return True
