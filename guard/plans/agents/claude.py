"""Claude Code, as `claude -p`."""

import json
import os

from guard.core.files import relative_to
from guard.core.text import quoted, some
from guard.plans.agents.claude_rights import permissions, tools
from guard.plans.agents.client import CallError, Client, Event, Usage, part, tokens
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
    model_option = "--model"

    def __init__(self, request: Request, folder: str) -> None:
        super().__init__(request, folder)
        self._messages: dict[str, Usage] = {}
        self._answer: Event = {}
        self._streaming = ""  # the id of the message whose parts are coming in

    def arguments(self) -> list[str]:
        settings = os.path.join(self.folder, "settings.json")
        with open(settings, "w") as file:
            json.dump({"permissions": permissions(self.request)}, file)
        schema = answer_schema(self.request)
        if self.request.owned:
            schema = answer_schema(self.request, delete=_DELETE)
        return [
            *("-p", "--output-format", "stream-json", "--verbose", "--include-partial-messages"),
            *("--json-schema", json.dumps(schema)),
            *("--permission-mode", "dontAsk", "--settings", settings),
            *("--tools", ",".join(tools(self.request)), "--strict-mcp-config"),
        ]

    def hear(self, event: Event) -> None:
        streamed = part(event, "event")
        if event.get("type") == "result":
            self._ended(event)
        elif event.get("type") == "assistant":
            self._count(self._id_of(part(event, "message")), part(event, "message", "usage"))
        elif streamed.get("type") == "message_start":
            self._streaming = self._id_of(part(streamed, "message"))
            self._count(self._streaming, part(streamed, "message", "usage"))
        elif streamed.get("type") == "message_delta":
            self._count(self._streaming, part(streamed, "usage"))

    def _id_of(self, message: Event) -> str:
        """A message without one counts as a new one."""
        return str(message.get("id") or len(self._messages))

    def _count(self, message: str, told: Event) -> None:
        """Several events tell of one message, each with the counts as they stand by then."""
        self.has_ended = False  # a command that ends in the background starts another turn
        now = _usage_of_message(told)
        self._messages[message] = Usage(*map(max, now, self._messages.get(message, now)))
        self.spent(Usage.sum(self._messages.values()))

    def _ended(self, result: Event) -> None:
        """`modelUsage` has all calls of all models. `usage` leaves out subagents and the client's own helpers."""
        self.has_ended = True
        self._answer = part(result, "structured_output")
        billed = Usage.sum(_usage_of_model(part(result, "modelUsage", model)) for model in part(result, "modelUsage"))
        self.spent(billed)
        if result.get("is_error"):
            raise CallError(f"failed: {_cause(result)}")
        if not billed.total:
            raise CallError("ended without `modelUsage`, so guard cannot tell what it spent")

    def answer(self) -> Event:
        return self._answer

    def finish(self) -> str:
        kept = []
        for path in map(str, self._answer.get("delete") or []):
            if not self._delete(path):
                kept.append(quoted(path))
        if kept:
            return f"It may not delete {some(kept)}."
        return ""

    def _delete(self, path: str) -> bool:
        """A link is deleted itself, but one among the folders above counts as where it leads."""
        if "\0" in path:
            return False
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


def _cause(result: Event) -> str:
    errors = "; ".join(map(str, result.get("errors") or []))
    return str(result.get("result") or errors or result.get("subtype"))


def _usage_of_message(told: Event) -> Usage:
    return Usage(
        input=tokens(told, "input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"),
        output=tokens(told, "output_tokens"),
        cached=tokens(told, "cache_read_input_tokens"),
    )


def _usage_of_model(told: Event) -> Usage:
    return Usage(
        input=tokens(told, "inputTokens", "cacheReadInputTokens", "cacheCreationInputTokens"),
        output=tokens(told, "outputTokens"),
        cached=tokens(told, "cacheReadInputTokens"),
        reasoning=tokens(told, "thinkingTokens"),
    )
