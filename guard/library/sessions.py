"""Events from an agent's harness: a message begins, a reply names skills, a session ends."""

import json
import re
from typing import NamedTuple

from guard.core.text import shorten
from guard.library.library import Json, Library
from guard.library.usage import FETCHED, SESSION_END, SUGGESTED, USED

_TEXT_KEYS = ("prompt", "last_assistant_message", "message", "text")
_TOP = 3


class Message(NamedTuple):
    text: str
    session: str


def read_message(raw: bytes) -> Message:
    """Plain text, or the JSON object that a harness gives its hooks."""
    text = raw.decode("utf-8-sig", "replace")
    try:
        data = json.loads(text)
    except (ValueError, RecursionError):
        data = None
    if not isinstance(data, dict) or data.keys().isdisjoint((*_TEXT_KEYS, "session_id", "hook_event_name")):
        return Message(text, "")
    texts = (data[key] for key in _TEXT_KEYS if isinstance(data.get(key), str))
    return Message(next(texts, ""), shorten(ascii(data["session_id"])) if "session_id" in data else "")


def start(library: Library, message: Message) -> list[Json]:
    return library.search(message.text, _TOP, session=message.session)


def mention(library: Library, message: Message) -> list[str]:
    """Records, as USED, the skills that were suggested in this session and that the reply names."""
    usage = library.indexer.usage
    suggested = dict.fromkeys(event.skill for event in usage.of_session(message.session) if event.kind == SUGGESTED)
    named = [skill for skill in suggested if re.search(rf"(?i)(?<![\w-]){re.escape(skill)}(?![\w-])", message.text)]
    if named:
        usage.record(USED, named, message.session)
    return named


def end(library: Library, message: Message) -> Json:
    outcome, usage = library.indexer.update(), library.indexer.usage
    events = usage.of_session(message.session)
    usage.record(SESSION_END, [""], message.session)
    summary = {
        kind.lower(): sorted({each.skill for each in events if each.kind == kind})
        for kind in (SUGGESTED, FETCHED, USED)
    }
    return {"version": 1, **summary, "reindexed": [row.name for row in (*outcome.added, *outcome.changed)]}
