"""What a CommonMark parser finds in a text. That is slow beside a search, so callers search first."""

from collections.abc import Iterable, Iterator
from typing import Any


def urls(text: str) -> Iterator[tuple[str, int]]:
    """Of links and images, each with its offset."""
    raw = text.encode()
    byte = 0
    offset = 0
    for event, span in _events(text):
        if "Start" not in event or type(event["Start"]) is not dict:
            continue
        link = event["Start"].get("Link") or event["Start"].get("Image")
        if link and link["link_type"] != "Email":
            offset += len(raw[byte : span["start"]].decode())
            byte = span["start"]
            yield link["dest_url"], offset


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
