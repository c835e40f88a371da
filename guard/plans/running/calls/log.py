"""The output of a task's adapter, checks and reviewer, one after the other in a file."""

import os
import re

from guard.core.text import decode, encode

_LINES = 12
_BYTES = 4096
_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")


class Log:
    def __init__(self, path: str) -> None:
        self.path = path
        self._part_start = 0

    def begin(self, title: str, content: bytes = b"") -> None:
        os.makedirs(os.path.dirname(self.path), 0o700, exist_ok=True)  # a worker may have cleaned up
        with open(self.path, "ab") as file:
            if file.tell():
                file.write(b"\n")
            file.write(encode(f"== {title}\n") + content)
            self._part_start = file.tell()

    def end_of_part(self) -> list[str]:
        """The last lines since `begin`."""
        try:
            with open(self.path, "rb") as file:
                size = file.seek(0, os.SEEK_END)
                file.seek(max(self._part_start, size - _BYTES))
                text = _COLOUR.sub("", decode(file.read()))
        except OSError:
            return []
        lines = [line.rstrip().expandtabs() for line in text.splitlines() if line.strip()]
        return [_end_of(line) for line in lines[-_LINES:]]


def _end_of(line: str) -> str:
    if len(line) <= 300:
        return line
    return "..." + line[-297:]
