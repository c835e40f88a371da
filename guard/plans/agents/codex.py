"""Codex, as `codex exec`."""

import glob
import json
import os
import posixpath
from contextlib import suppress

from guard.plans.agents.client import CallError, Client, Event, Usage, json_object, part, tokens
from guard.plans.agents.handoff import answer_schema
from guard.plans.agents.request import Request

_SETTINGS = (
    "approval_policy=never",  # so that nothing, such as an automatic reviewer, lets a command out of the sandbox
    "web_search=disabled",
    # The usage that Codex reports leaves out its subagents, and the calls in which it writes its memories.
    "agents.enabled=false",
    "features.multi_agent_v2=false",
    "features.memories=false",
)
_PROTECTED = (".agents", ".codex")  # its sandbox keeps these read-only, unless they are named


class Codex(Client):
    name = "codex"
    package = "@openai/codex"
    model_option = "-m"

    def __init__(self, request: Request, folder: str) -> None:
        super().__init__(request, folder)
        self._answer_file = os.path.join(folder, "answer.json")
        self._last_message = ""
        self._log: _SessionLog | None = None

    def arguments(self) -> list[str]:
        schema = os.path.join(self.folder, "schema.json")
        with open(schema, "w") as file:
            json.dump(answer_schema(self.request), file)
        return [
            *("exec", "--json", "--skip-git-repo-check"),
            *("--output-schema", schema, "-o", self._answer_file),
            *_set(*_SETTINGS),
            *self._sandbox(),
        ]

    def _sandbox(self) -> list[str]:
        """A task that edits gets the whole tree, since builds and tests write outside what it owns."""
        request = self.request
        if request.is_review:
            return ["-s", "read-only"]
        if request.task.is_read_only:
            return _read_only_but_for(posixpath.dirname(request.task.scratch))
        arguments = ["-s", "workspace-write"]
        tops = {posixpath.normpath(entry).partition("/")[0] for entry in request.texts("owns")}
        for folder in _PROTECTED:
            if folder in tops:
                os.makedirs(os.path.join(request.root, folder), exist_ok=True)  # it cannot make the folder itself
                arguments += ["--add-dir", folder]
        return arguments

    def hear(self, event: Event) -> None:
        if self._log:
            self.spent(self._log.usage())
        kind = event.get("type")
        item = part(event, "item")
        if kind == "thread.started":
            self._log = _SessionLog(str(event.get("thread_id")))
        elif item.get("type") == "agent_message":
            self._last_message = str(item.get("text"))
        elif item.get("type") == "collab_tool_call":
            raise CallError("started a subagent although they were switched off, and would not report its tokens")
        elif kind == "turn.started":
            self.has_ended = False
        elif kind == "turn.failed":
            raise CallError(f"failed: {_message(part(event, 'error'))}")
        elif kind == "turn.completed":
            self.has_ended = True
            self.spent(_usage(part(event, "usage")))
            if not self.usage.total:
                raise CallError("ended its turn without `usage`, so guard cannot tell what it spent")

    def answer(self) -> Event:
        """The stream comes first, since the file lies where a worker can write."""
        if self._last_message:
            return json_object(self._last_message)
        with suppress(OSError), open(self._answer_file, "rb") as file:
            return json_object(file.read())
        return {}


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


def _read_only_but_for(folder: str) -> list[str]:
    """Permission profiles are in beta. A Codex that does not know them goes by `sandbox_mode`, and writes nothing."""
    writable = f"{{':workspace_roots'={{'{folder}'='write'}}}}"
    profile = f"permissions.guard-evidence={{extends=':read-only',filesystem={writable}}}"
    return _set("sandbox_mode=read-only", "default_permissions=guard-evidence", profile)


def _set(*settings: str) -> list[str]:
    return [word for setting in settings for word in ("--config", setting)]


def _usage(told: Event) -> Usage:
    return Usage(
        input=tokens(told, "input_tokens"),
        output=tokens(told, "output_tokens"),
        cached=tokens(told, "cached_input_tokens"),
        reasoning=tokens(told, "reasoning_output_tokens"),
    )


def _message(error: Event) -> str:
    """An error of the API comes as the text of its whole response."""
    text = str(error.get("message") or "the turn failed")
    return str(part(json_object(text), "error").get("message", text))
