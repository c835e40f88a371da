"""A file that is open in the editor, and places in it as the editor counts them."""

import re
from contextlib import suppress

from lsprotocol import types
from pygls.workspace import PositionCodec

from guard.core.edits import Edit
from guard.core.files import read_limited
from guard.core.source import BOM, Source, UnreadableError
from guard.core.text import well_formed
from guard.plans.find import MAX_SIZE

_START = types.Position(0, 0)
_TOKEN = re.compile(r""""[^"]*"|`[^`]*`|.[^\s,:)\]}]*|""")


class Document:
    """guard counts from 1, in characters and without a byte-order mark. An editor counts from 0, in `codec`'s units."""

    def __init__(self, item: types.TextDocumentItem, file: str, codec: PositionCodec) -> None:
        self.uri = item.uri
        self.file = file
        self.version = item.version
        self.source = Source(well_formed(item.text))
        self._codec = codec
        self._editor_shows_bom = self.source.has_bom
        self._has_hidden_bom = False
        self._not_utf8: bytes | None = None

    def apply(self, change: types.TextDocumentContentChangeEvent) -> None:
        text = change.text
        if isinstance(change, types.TextDocumentContentChangePartial):
            text = self._text[: self._offset(change.range.start)] + text + self._text[self._offset(change.range.end) :]
        self.source = Source(well_formed(text))

    def note_encoding(self) -> None:
        """Most editors hide a file's encoding and byte-order mark from a server, and write them again at each save."""
        saved = b""
        with suppress(OSError):
            saved = read_limited(self.file, MAX_SIZE) or b""
        try:
            self._has_hidden_bom = Source.from_bytes(saved).has_bom and not self._editor_shows_bom
            self._not_utf8 = None
        except UnreadableError:
            self._not_utf8 = saved

    @property
    def _text(self) -> str:
        """As the editor has it."""
        if self.source.has_bom:
            return BOM + self.source.text
        return self.source.text

    @property
    def data(self) -> bytes:
        """What a check would read once the editor has saved."""
        if self._not_utf8:
            return self._not_utf8
        if self._has_hidden_bom:
            return (BOM + self.source.text).encode()
        return self._text.encode()

    @property
    def _end(self) -> types.Position:
        return self.position(*self.source.place(len(self.source.text)))

    def _offset(self, position: types.Position) -> int:
        """In `_text`."""
        if position == _START:
            return 0
        if position >= self._end:
            return len(self._text)
        column = len(self.text_before(position)) + 1
        mark_length = len(self._text) - len(self.source.text)
        return mark_length + self.source.offset(position.line + 1, column)

    def position(self, line: int, column: int) -> types.Position:
        """Column 0 is the byte-order mark."""
        before = self.source.line(line)[: max(column - 1, 0)]
        if line == 1 and column > 0 and self.source.has_bom:
            before = BOM + before
        return types.Position(line - 1, self._codec.client_num_units(before))

    def text_before(self, position: types.Position) -> str:
        """Of the position's own line."""
        line = self.source.line(position.line + 1)
        units = self.position(position.line + 1, 1).character
        for index, character in enumerate(line):
            if units >= position.character:
                return line[:index]
            units += self._codec.client_num_units(character)
        return line

    def range_at(self, line: int | None, column: int | None) -> types.Range:
        """The word or quoted text that starts there. Without a column it is the line, and without a line the first."""
        line = line or 1
        text = self.source.line(line)
        if column is None:
            return self.span(line, 1, len(text))
        token = _TOKEN.match(text, column - 1)
        assert token
        return self.span(line, column, len(token[0]))

    def span(self, line: int, column: int, length: int) -> types.Range:
        return types.Range(self.position(line, column), self.position(line, column + length))

    def can_apply(self, edit: Edit) -> bool:
        """A byte-order mark that the editor hides is beyond an edit's reach."""
        return not self._not_utf8 and (edit.column > 0 or self.source.has_bom)

    def text_edit(self, edit: Edit) -> types.TextEdit:
        return types.TextEdit(self.span(edit.line, edit.column, len(edit.old)), edit.new)

    def rewritten(self, text: str) -> types.TextEdit:
        """The edit that replaces everything."""
        if not self.source.has_bom:
            text = text.removeprefix(BOM)
        return types.TextEdit(types.Range(_START, self._end), text)
