"""Codex, as `codex exec`."""

import glob
import json
import os
import posixpath
from contextlib import suppress

from guard.plans.agents.client import Client, Event, Usage, json_object, part
from guard.plans.agents.handoff import answer_schema
from guard.plans.agents.request import Request

_SETTINGS = (
    "approval_policy=never",  # so that nothing, such as an automatic reviewer, lets a command out of the sandbox
    "web_search=disabled",
    # The usage that Codex reports leaves out its subagents.
    "agents.enabled=false",
    "features.multi_agent_v2=false",
)
_PROTECTED = (".agents", ".codex")  # its sandbox keeps these read-only, unless they are named


class Codex(Client):
    name = "codex"
    package = "@openai/codex"

    def __init__(self, request: Request) -> None:
        super().__init__(request)
        self._log: _SessionLog | None = None

    def arguments(self, folder: str) -> list[str]:
        schema = os.path.join(folder, "schema.json")
        with open(schema, "w") as file:
            json.dump(answer_schema(self.request), file)
        return [
            "exec",
            "--json",
            "--skip-git-repo-check",
            "--output-schema",
            schema,
            *_set(*_SETTINGS),
            *self._sandbox(),
        ]

    def _sandbox(self) -> list[str]:
        """A task that edits gets the whole tree, since builds and tests write outside what it owns."""
        request = self.request
        if request.is_review:
            return ["--sandbox", "read-only"]
        if request.task.is_read_only:
            writable = f"{{':workspace_roots'={{'{posixpath.dirname(request.task.scratch)}'='write'}}}}"
            profile = f"permissions.guard-evidence={{extends=':read-only',filesystem={writable}}}"
            return _set("default_permissions=guard-evidence", profile)
        arguments = ["--sandbox", "workspace-write"]
        tops = {posixpath.normpath(entry).partition("/")[0] for entry in request.texts("owns")}
        for folder in _PROTECTED:
            if folder in tops:
                os.makedirs(os.path.join(request.root, folder), exist_ok=True)  # it cannot make the folder itself
                arguments += ["--add-dir", folder]
        return arguments

    def hear(self, event: Event) -> None:
        kind = event.get("type")
        if kind == "thread.started":
            self._log = _SessionLog(str(event.get("thread_id")))
        elif kind == "item.completed" and part(event, "item").get("type") == "agent_message":
            self.answer = json_object(event["item"].get("text", ""))
        elif kind == "turn.failed":
            self.has_ended = True
            self.error = _message(part(event, "error"))
        elif kind == "turn.completed":
            self.has_ended = True
            self.usage = _usage(part(event, "usage"))
        if self._log:
            self.usage = max(self.usage, self._log.usage(), key=lambda usage: usage.total)


class _SessionLog:
    """The stream tells the usage only of a turn that has ended well. The session's record has it step by step."""

    def __init__(self, thread: str) -> None:
        home = os.environ.get("CODEX_HOME") or os.path.expanduser("~/.codex")
        self._pattern = os.path.join(glob.escape(home), "sessions", "*", "*", "*", f"rollout-*-{thread}.jsonl")
        self._paths: list[str] = []
        self._offset = 0
        self._latest = Usage()

    def usage(self) -> Usage:
        for line in self._new_lines():
            told = part(json_object(line), "payload", "info", "total_token_usage")
            if told:
                self._latest = _usage(told)
        return self._latest

    def _new_lines(self) -> list[bytes]:
        self._paths = self._paths or glob.glob(self._pattern)
        if not self._paths:
            return []
        with suppress(OSError), open(self._paths[0], "rb") as file:
            file.seek(self._offset)
            whole = [line for line in file if line.endswith(b"\n")]
            self._offset += sum(map(len, whole))
            return whole
        return []


def _set(*settings: str) -> list[str]:
    return [word for setting in settings for word in ("--config", setting)]


def _usage(told: Event) -> Usage:
    names = ("input_tokens", "output_tokens", "cached_input_tokens", "reasoning_output_tokens")
    return Usage(*(told.get(name) or 0 for name in names))


def _message(error: Event) -> str:
    """An error of the API comes as the text of its whole response."""
    text = error.get("message") or "the turn failed"
    return str(part(json_object(text), "error").get("message", text))
