"""One call of an agent client: how to start it, and what its stream of events has told."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any, NamedTuple

from guard.plans.agents.request import Request

Event = dict[str, Any]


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

    def __init__(self, request: Request) -> None:
        self.request = request
        self.usage = Usage()
        self.has_ended = False  # whether it has told how the call ended
        self.error = ""
        self.answer: Event = {}  # the model's structured reply

    @abstractmethod
    def arguments(self, folder: str) -> list[str]:
        """`folder` is a temporary one. What a user wrote goes into files there, since cmd.exe would act on it."""

    @abstractmethod
    def hear(self, event: Event) -> None:
        """Takes in one line of the client's output."""

    def finish(self) -> str:
        """Does what the model asked for and could not do itself. Returns a sentence on what is left undone."""
        return ""


def json_object(text: str | bytes) -> Event:
    """An empty one for any other text, such as a wrapper's greeting or a model's prose."""
    try:
        value = json.loads(text)
    except ValueError:
        return {}
    if isinstance(value, dict):
        return value
    return {}


def part(event: Event, *keys: str) -> Event:
    """The object at these keys, or an empty one, since clients leave out what they have nothing to say about."""
    for key in keys:
        inner = event.get(key)
        if not isinstance(inner, dict):
            return {}
        event = inner
    return event
