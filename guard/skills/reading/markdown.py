"""What a CommonMark parser finds in a text. That is slow beside a search, so callers search first."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple


class CodeBlock(NamedTuple):
    start: int
    end: int
    language: str  # in lower case; "" if it is indented, or its fence names none


def code_blocks(text: str) -> Iterator[CodeBlock]:
    offsets = _Offsets(text)
    for event, span in _events(text):
        match event:
            case {"Start": {"CodeBlock": {"Fenced": info}}} if info.strip():
                language = info.lower().split()[0]
            case {"Start": {"CodeBlock": _}}:
                language = ""
            case _:
                continue
        yield CodeBlock(offsets.of(span["start"]), offsets.of(span["end"]), language)


def urls(text: str) -> Iterator[tuple[str, int]]:
    """Of links and images, each with its offset."""
    offsets = _Offsets(text)
    for event, span in _events(text):
        if "Start" not in event or type(event["Start"]) is not dict:
            continue
        link = event["Start"].get("Link") or event["Start"].get("Image")
        if link and link["link_type"] != "Email":
            yield link["dest_url"], offsets.of(span["start"])


def headings(text: str) -> Iterator[str]:
    """Their text, without markup."""
    pieces: list[str] = []
    for event, _ in _events(text):
        match event:
            case {"Start": {"Heading": _}}:
                pieces = []
            case {"Text": piece} | {"Code": piece}:
                pieces.append(piece)
            case {"End": {"Heading": _}}:
                yield "".join(pieces)


def _events(text: str) -> Iterable[tuple[Any, Any]]:
    """Each with its range of bytes."""
    import pyromark  # most runs need no parser

    options = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_FOOTNOTES
    return pyromark.events_with_range(text, options=options)


class _Offsets:
    """Turns offsets in bytes into offsets in characters. They must come in rising order."""

    def __init__(self, text: str) -> None:
        self._raw = text.encode()
        self._byte = 0
        self._character = 0

    def of(self, byte: int) -> int:
        self._character += len(self._raw[self._byte : byte].decode())
        self._byte = byte
        return self._character
