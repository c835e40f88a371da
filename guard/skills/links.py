"""The links in a skill's body that name a file of the repository."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from guard.source import Source

# Most bodies have no relative link, and are not worth parsing.
_MAY_LINK = re.compile(r"\](?:\((?!https?:|#)|:(?!\s*https?:))")
_OWN_FOLDER = r"(?i)^(\./)?(\$?\{+ *(base_?dir|(\w+_)?skill[_-]?(dir|root|path)) *\}+|\$(\w+_)?SKILL_(DIR|ROOT|PATH))/"
_ELSEWHERE = r"(?i)[a-z][a-z0-9+.-]*:(?!\d+(-\d+)?$)|[/~@]|www\.|[\w.-]+\.(com|org|net|io|dev|ai)(/|$)"
_PLACEHOLDER = (
    r"[{}<>$*|\[\]…]|\.\.\.|%[sd](?![0-9A-Fa-f])|(?i:(^|/)path/to\b|\byour[-_])|(?<![A-Za-z])(XXX+|NNN+|YYYY)"
    r"|(?i:^([\w -]*[-_ ])?(url|uri|link|href|path|file|source|src|target|image|permalink|todo|tbd)([-_ ][\w -]*|\d*)$)"
)


def find_links(source: Source, body_start: int) -> Iterator[tuple[str, int, int]]:
    """Each link's target as a path from the skill's folder, with its line and column."""
    if not _MAY_LINK.search(source.text, body_start):
        return
    import pyromark

    body = source.text[body_start:]
    raw = body.encode()  # the parser counts bytes
    byte, offset = 0, body_start
    options = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_FOOTNOTES
    events: Iterable[tuple[Any, Any]] = pyromark.events_with_range(body, options=options)
    for event, span in events:
        if "Start" in event and type(tag := event["Start"]) is dict:
            link = tag.get("Link") or tag.get("Image")
            if link and link["link_type"] != "Email" and (target := _as_path(link["dest_url"])):
                offset += len(raw[byte : span["start"]].decode())
                byte = span["start"]
                yield target, *source.place(offset)


@lru_cache(maxsize=4096)
def _as_path(url: str) -> str | None:
    if url.startswith(("http:", "https:", "#")):
        return None
    url = re.sub(_OWN_FOLDER, "./", url)
    path = re.split(r"[#?]", url)[0]
    if re.match(_ELSEWHERE, path) or re.search(_PLACEHOLDER, path):
        return None
    return re.sub(r":\d+(-\d+)?$", "", path)
