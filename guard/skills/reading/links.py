"""The links in a skill's body that name a file of the repository."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from guard.core.source import Source

# Most bodies have no relative link, and are not worth parsing.
_MAY_LINK = re.compile(r"\](?:\((?!https?:|#)|:(?!\s*https?:))")
_OWN_FOLDER = r"(?i)^(\./)?(\$?\{+ *(base_?dir|(\w+_)?skill[_-]?(dir|root|path)) *\}+|\$(\w+_)?SKILL_(DIR|ROOT|PATH))/"
_LINES = r"(?<=\w)(\.\w+)(:\d+(-\d+)?){1,2}$"  # as in `run.py:12`
_WEB = r"(?i)www\.|[\w.-]+\.((com|org|net|io|dev|ai)(/|$)|(rs|co|gov|edu)/)"
_PLACEHOLDER = (
    r"[{}<>$*|\[\]…]|\.\.\.|%[sd](?![0-9A-Fa-f])|(?i:(^|/)path/to\b|^your[-_])|(?<![A-Za-z])(XXX+|NNN+|YYYY)"
    r"|(?i:^([\w -]*[-_ ])?(ur[li]|link|href|path|file|(file)?name|source|target|image|permalink|todo|tbd)"
    r"([-_ ][\w -]*|\d*)$)"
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
    url = (
        re.sub(_OWN_FOLDER, "./", url.replace("%7B", "{").replace("%7D", "}"))
        if "{" in url or "$" in url or "%7B" in url
        else url
    )
    path = url.partition("#")[0].partition("?")[0]
    if ":" in path:
        path = re.sub(_LINES, r"\1", path)
    return None if not path or path[0] in "/~@" or ":" in path.partition("/")[0] else path


def is_no_file_name(target: str) -> bool:
    """For a target that leads nowhere: whether it is a placeholder or a web address without its scheme."""
    return bool(re.match(_WEB, target) or re.search(_PLACEHOLDER, target))
