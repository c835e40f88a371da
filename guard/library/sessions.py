"""Events from an agent's harness: a message begins, a reply names skills, a session ends."""

import json
from typing import NamedTuple

from guard.core.text import shorten
from guard.library.index.indexer import Indexer
from guard.library.mentions import names_skill
from guard.library.records import Hit, Session
from guard.library.searching import Request, search
from guard.library.usage import FETCHED, SESSION_END, SUGGESTED, USED, Event

_TEXT_KEYS = ("prompt", "last_assistant_message", "message", "text")
_HOOK_KEYS = (*_TEXT_KEYS, "session_id", "hook_event_name")
_TOP = 3


class Message(NamedTuple):
    text: str
    session: str = ""

    @classmethod
    def read(cls, raw: bytes) -> "Message":
        """Plain text, or the JSON object that a harness gives its hooks."""
        text = raw.decode("utf-8-sig", "replace")
        try:
            fields = json.loads(text)
        except (ValueError, RecursionError):
            return cls(text)
        if not isinstance(fields, dict) or fields.keys().isdisjoint(_HOOK_KEYS):
            return cls(text)
        session = ""
        if "session_id" in fields:
            session = shorten(ascii(fields["session_id"]))
        for key in _TEXT_KEYS:
            if isinstance(fields.get(key), str):
                return cls(fields[key], session)
        return cls("", session)


def suggest(indexer: Indexer, prompt: Message) -> list[Hit]:
    return search(indexer, Request(prompt.text, _TOP, only_relevant=True, session=prompt.session))


def note_mentions(indexer: Indexer, reply: Message) -> list[str]:
    suggested = _skills(indexer.usage.of_session(reply.session), SUGGESTED)
    named = [skill for skill in suggested if names_skill(reply.text, skill)]
    if named:
        indexer.usage.record(USED, named, reply.session)
    return named


def end(indexer: Indexer, message: Message) -> Session:
    update = indexer.update()
    events = indexer.usage.of_session(message.session)
    indexer.usage.record(SESSION_END, [""], message.session)
    return Session(
        suggested=sorted(_skills(events, SUGGESTED)),
        fetched=sorted(_skills(events, FETCHED)),
        used=sorted(_skills(events, USED)),
        reindexed=[skill.skill_id for skill in update.added + update.changed],
    )


def _skills(events: list[Event], kind: str) -> list[str]:
    """Each once, in the order of the events."""
    return list(dict.fromkeys(event.skill for event in events if event.kind == kind))
