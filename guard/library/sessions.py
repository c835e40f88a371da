"""Events from an agent's harness: a message begins, a reply names skills, a session ends."""

import json
import re
from typing import NamedTuple

from guard.core.text import shorten
from guard.library.index.home import Home
from guard.library.index.store import Store
from guard.library.records import Hit
from guard.library.relevance import relevant_paths
from guard.library.searching import Request, search
from guard.library.usage import FETCHED, SESSION_END, SUGGESTED, USED, Event, Usage

_TEXT_KEYS = ("prompt", "last_assistant_message", "message", "text")
_HOOK_KEYS = (*_TEXT_KEYS, "session_id", "hook_event_name")
_SUGGESTIONS = 3
# The ways in which a reply marks a word as a skill's name. NAME stands for the id.
_MARKED = (
    r"`NAME`",
    r"(?<![^\s(`])[/$]NAME(?![/.]\w|/)",  # as the clients invoke it
    r"NAME[\"'\u201d\u2019*]{0,3} skill\b",
    r"\bskill(?: called| named|:)? ?[(\"'\u201c\u2018*]{1,3}NAME",
    r"\bskill(?: called| named|:) NAME",
    r"\bskills (?:fetch|use) NAME",
    r"NAME/SKILL\.md",
)
_BARE = r"(?<!\ba )(?<!\ban )NAME"  # "a follow-up" is English, whatever the library holds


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


class Session(NamedTuple):
    """The ids of the skills that each thing happened to."""

    suggested: list[str]
    fetched: list[str]
    used: list[str]
    reindexed: list[str]


def suggest(home: Home, store: Store, prompt: Message) -> list[Hit]:
    relevant = relevant_paths(store, prompt.text)
    if not relevant:
        return []
    top = min(_SUGGESTIONS, len(relevant))
    return search(home, store, Request(prompt.text, top, among=relevant, session=prompt.session))


def names_skill(reply: str, skill_id: str) -> bool:
    """An id of several joined words names its skill by itself. A single word has to be marked as a name."""
    if skill_id.lower() not in reply.lower():
        return False
    patterns = list(_MARKED)
    if re.search(r"\w[-_:]\w", skill_id):
        patterns.append(_BARE)
    whole = rf"(?<![\w-]){re.escape(skill_id)}(?![\w-])"
    return bool(re.search("|".join(patterns).replace("NAME", whole), reply, re.IGNORECASE))


def note_mentions(usage: Usage, reply: Message) -> list[str]:
    suggested = _skills(usage.of_session(reply.session), SUGGESTED)
    named = [skill for skill in suggested if names_skill(reply.text, skill)]
    if named:
        usage.record(USED, named, reply.session)
    return named


def end(usage: Usage, message: Message, reindexed: list[str]) -> Session:
    events = usage.of_session(message.session)
    usage.record(SESSION_END, [""], message.session)
    return Session(
        suggested=sorted(_skills(events, SUGGESTED)),
        fetched=sorted(_skills(events, FETCHED)),
        used=sorted(_skills(events, USED)),
        reindexed=reindexed,
    )


def _skills(events: list[Event], kind: str) -> list[str]:
    """Each once, in the order of the events."""
    return list(dict.fromkeys(event.skill for event in events if event.kind == kind))
