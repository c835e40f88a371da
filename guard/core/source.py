"""A user's file as text, with lines and columns."""

import re
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate

BOM = "\ufeff"


class UnreadableError(Exception):
    """A file cannot be read past this place."""

    def __init__(self, message: str, hint: str, line: int = 1, column: int = 1) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint
        self.line = line
        self.column = column


class Source:
    """Offsets and columns count characters, and leave out a byte-order mark as editors do."""

    def __init__(self, text: str) -> None:
        self.has_bom = text.startswith(BOM)
        self.text = text.removeprefix(BOM)
        self._stripped: dict[int, str] = {}  # so that a long line with many findings is held once

    @classmethod
    def from_bytes(cls, data: bytes) -> "Source":
        hint = "Save the file as UTF-8."
        if data.startswith((b"\xff\xfe", b"\xfe\xff")) or data[:4].count(0) == 2:
            raise UnreadableError("the file is UTF-16, not UTF-8", hint)
        try:
            return cls(data.decode())
        except UnicodeDecodeError as error:
            before = cls(data[: error.start].decode())
            message = f"the file is not UTF-8: byte 0x{data[error.start]:02x} looks like Latin-1 or Windows-1252"
            raise UnreadableError(message, hint, *before.place(len(before.text))) from None

    @cached_property
    def _lines(self) -> list[str]:
        """Lines end with LF, CRLF or a lone CR. Each keeps the CR of a CRLF."""
        text = self.text
        if "\r" in text:
            text = re.sub(r"\r(?!\n)", "\n", text)
        return text.split("\n")

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *accumulate([len(line) + 1 for line in self._lines[:-1]])]

    def place(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._starts, offset)
        return line, offset - self._starts[line - 1] + 1

    def offset(self, line: int, column: int) -> int:
        return self._starts[min(line, len(self._starts)) - 1] + column - 1

    def line(self, number: int) -> str:
        if not 1 <= number <= len(self._lines):
            return ""
        if number not in self._stripped:
            self._stripped[number] = self._lines[number - 1].rstrip("\r")
        return self._stripped[number]
