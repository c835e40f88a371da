"""One call of an agent client: how to start it, and what its stream of events has told."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any, NamedTuple

from guard.core.text import shorten
from guard.plans.agents.request import Request

Event = dict[str, Any]


class CallError(Exception):
    """Its text goes on from the client's name."""


class Usage(NamedTuple):
    input: int = 0
    output: int = 0
    cached: int = 0  # of the input
    reasoning: int = 0  # of the output

    @property
    def total(self) -> int:
        return self.input + self.output

    @classmethod
    def sum(cls, parts: Iterable["Usage"]) -> "Usage":
        return cls(*map(sum, zip(*parts, strict=True)))


class Client(ABC):
    name: str  # of its program
    package: str  # at npm
    model_option: str

    def __init__(self, request: Request, folder: str) -> None:
        """`folder` is a temporary one. What a user wrote goes into files there, since cmd.exe would act on it."""
        self.request = request
        self.folder = folder
        self.usage = Usage()
        self.has_ended = False  # whether it has told how the call ended

    @abstractmethod
    def arguments(self) -> list[str]:
        """Also writes the files that they name."""

    @abstractmethod
    def hear(self, event: Event) -> None:
        """Takes in one event of its output, or an empty one after a pause. Raises CallError to end the call."""

    @abstractmethod
    def answer(self) -> Event:
        """The model's structured reply, once the client has exited. It is empty if there is none."""

    def spent(self, usage: Usage) -> None:
        """A client tells its usage in several ways, each of which can lag behind. The highest counts."""
        if usage.total >= self.usage.total:
            self.usage = usage

    def finish(self) -> str:
        """Does what the model asked for and could not do itself. Returns a sentence on what is left undone."""
        return ""


def events_in(output: bytes) -> list[Event]:
    """One event, or a list of them, as a client prints when it does not stream."""
    value = _parsed(output)
    if not isinstance(value, list):
        value = [value]
    return [event for event in value if isinstance(event, dict)]


def json_object(text: str | bytes) -> Event:
    """An empty one for any other text, such as a wrapper's greeting or a model's prose."""
    value = _parsed(text)
    if isinstance(value, dict):
        return value
    return {}


def _parsed(text: str | bytes) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def tokens(told: Event, *names: str) -> int:
    """The sum of these counts. One that is absent or null is 0."""
    counts = [told.get(name) or 0 for name in names]
    if not all(isinstance(count, int) and count >= 0 for count in counts):
        raise CallError(f"told its tokens in a form that guard does not know: {shorten(json.dumps(told), 200)}")
    return sum(counts)


def part(event: Event, *keys: str) -> Event:
    """The object at these keys, or an empty one, since clients leave out what they have nothing to say about."""
    for key in keys:
        inner = event.get(key)
        if not isinstance(inner, dict):
            return {}
        event = inner
    return event
