"""Claude Code, as `claude --print`."""

import json
import os

from guard.core.files import relative_to
from guard.core.text import quoted, some
from guard.plans.agents.claude_rights import permissions, tools
from guard.plans.agents.client import Client, Event, Usage, part
from guard.plans.agents.handoff import answer_schema
from guard.plans.agents.request import Request

# It has no tool that deletes, and no grant of `rm` can be held to the owned paths.
_DELETE = {
    "type": "array",
    "items": {"type": "string"},
    "description": "Files that you may edit and want deleted, since you cannot delete. Each path names one file.",
}


class Claude(Client):
    name = "claude"
    package = "@anthropic-ai/claude-code"

    def __init__(self, request: Request) -> None:
        super().__init__(request)
        self._messages: dict[str, Usage] = {}
        self._streaming = ""  # the id of the message whose parts are coming in

    def arguments(self, folder: str) -> list[str]:
        settings = os.path.join(folder, "settings.json")
        with open(settings, "w") as file:
            json.dump({"permissions": permissions(self.request)}, file)
        schema = answer_schema(self.request)
        if self.request.owned:
            schema = answer_schema(self.request, delete=_DELETE)
        return [
            *("--print", "--output-format", "stream-json", "--verbose", "--include-partial-messages"),
            *("--json-schema", json.dumps(schema)),
            *("--permission-mode", "dontAsk", "--settings", settings),
            *("--tools", ",".join(tools(self.request)), "--strict-mcp-config"),
        ]

    def hear(self, event: Event) -> None:
        if event.get("type") == "result":
            self._ended(event)
        elif event.get("type") == "assistant":
            self._count(part(event, "message").get("id", ""), part(event, "message", "usage"))
        elif part(event, "event").get("type") == "message_start":
            self._streaming = part(event, "event", "message").get("id", "")
            self._count(self._streaming, part(event, "event", "message", "usage"))
        elif part(event, "event").get("type") == "message_delta":
            self._count(self._streaming, part(event, "event", "usage"))

    def _count(self, message: str, told: Event) -> None:
        """Several events tell of one message, each with the counts as they stand by then."""
        self.has_ended = False  # a command that ends in the background starts another turn
        cached = told.get("cache_read_input_tokens") or 0
        fresh = (told.get("input_tokens") or 0) + (told.get("cache_creation_input_tokens") or 0)
        now = Usage(fresh + cached, told.get("output_tokens") or 0, cached)
        self._messages[message] = Usage(*map(max, now, self._messages.get(message, now)))
        self.usage = Usage.sum(self._messages.values())

    def _ended(self, result: Event) -> None:
        """`modelUsage` has all calls of all models. `usage` leaves out subagents and the client's own helpers."""
        self.has_ended = True
        billed = Usage.sum(map(_usage_of_model, part(result, "modelUsage").values()))
        if billed.total >= self.usage.total:
            self.usage = billed
        self.answer = part(result, "structured_output")
        if result.get("is_error"):
            self.error = result.get("result") or "; ".join(result.get("errors") or []) or str(result.get("subtype"))

    def finish(self) -> str:
        kept = []
        for path in self.answer.get("delete", []):
            if not self._delete(path):
                kept.append(quoted(path))
        if kept:
            return f"It may not delete {some(kept)}."
        return ""

    def _delete(self, path: str) -> bool:
        """A link is deleted itself, but one among the folders above counts as where it leads."""
        folder, name = os.path.split(os.path.join(self.request.root, path))
        real = os.path.join(os.path.realpath(folder), name)
        inside = relative_to(self.request.root, real)
        if not inside or not self.request.may_delete(inside):
            return False
        try:
            os.unlink(real)
        except OSError as error:
            return isinstance(error, FileNotFoundError)
        return True


def _usage_of_model(told: Event) -> Usage:
    cached = told.get("cacheReadInputTokens", 0)
    fresh = told.get("inputTokens", 0) + told.get("cacheCreationInputTokens", 0)
    return Usage(fresh + cached, told.get("outputTokens", 0), cached, told.get("thinkingTokens", 0))
