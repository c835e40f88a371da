"""Having a client answer one request, and making an adapter's reply of that."""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from guard.core.errors import UsageError
from guard.core.text import one_line, quoted, well_formed
from guard.plans.agents.client import Client, json_object
from guard.plans.agents.clients import CLIENTS, require
from guard.plans.agents.handoff import handoff
from guard.plans.agents.request import Models, Request

_GRACE = 1  # seconds between asking a client to stop and killing it, which is less than `plan run` gives us


def answer(name: str, request: Request, models: Models) -> dict[str, Any]:
    """The reply of a call that failed has an `error` in place of a `result`."""
    program = require(name)
    client = CLIENTS[name](request)
    os.makedirs(os.path.join(request.root, os.path.dirname(request.task.scratch)), 0o700, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="guard-") as folder:
        command = [program, *client.arguments(folder), *_model_option(request, models.get(name, {}))]
        refuse_shell_characters(command)
        error = _follow(command, client)
    reply: dict[str, Any] = {"totalTokens": client.usage.total, "usage": client.usage._asdict()}
    if error:
        return reply | {"error": error}
    return reply | {"result": _result(client)}


def _model_option(request: Request, by_tier: Mapping[str, str]) -> list[str]:
    """A review is work of judgment, whatever the tier of what it reviews."""
    tier = str(request.task.tier)
    if request.is_review:
        tier = "judgment"
    if by_tier.get(tier):
        return [f"--model={by_tier[tier]}"]
    return []


def refuse_shell_characters(command: list[str]) -> None:
    """Windows runs a `.cmd` file through cmd.exe, for which no quoting is safe."""
    if not command[0].lower().endswith((".cmd", ".bat")):
        return
    for word in command[1:]:
        if re.search(r"[&|<>^%!\r\n]", word):
            raise UsageError(f"cmd.exe would act on {quoted(word)}, so it cannot be passed to {command[0]}")


def _follow(command: list[str], client: Client) -> str:
    """Runs the client until it ends or passes its bound. Returns why the call failed, if it did."""
    request = client.request
    with _started(command, request) as process:
        assert process.stdout
        for line in process.stdout:
            client.hear(json_object(line))
            if client.usage.total > request.max_tokens and not client.has_ended:
                return f"{client.name} was stopped at {client.usage.total:,} tokens, above its {request.max_tokens:,}"
        code = process.wait()
    if client.error:
        return f"{client.name} failed: {one_line(client.error)}"
    if code or not client.has_ended:
        return f"{client.name} exited with {code} and no result"
    return ""


@contextmanager
def _started(command: list[str], request: Request) -> Iterator["subprocess.Popen[bytes]"]:
    """The handoff is a file on its standard input, so no size of it can block."""
    with tempfile.TemporaryFile() as prompt:
        prompt.write(well_formed(handoff(request)).encode())
        prompt.seek(0)
        with subprocess.Popen(command, cwd=request.root, stdin=prompt, stdout=subprocess.PIPE) as process:
            try:
                yield process
            finally:
                _stop(process)


def _stop(process: "subprocess.Popen[bytes]") -> None:
    if process.poll() is not None:
        return
    if sys.platform == "win32":  # ending a `.cmd` file would leave the client itself running
        subprocess.run(["taskkill", "/T", "/F", "/PID", str(process.pid)], capture_output=True)
    process.terminate()
    with suppress(subprocess.TimeoutExpired):
        process.wait(_GRACE)
    process.kill()


def _result(client: Client) -> dict[str, Any]:
    """Each gate is set by name, so that a worker's own `reviewPassed` is never passed on."""
    request = client.request
    told = client.answer or {"summary": "The model ended without its structured reply."}
    summary = one_line(str(told.get("summary", "")))
    if request.is_review:
        return {"reviewPassed": told.get("reviewPassed") is True, "summary": summary}
    evidence = os.path.join(request.root, request.task.scratch)
    left_undone = client.finish()
    return {
        "path": request.task.scratch,
        "evidencePresent": os.path.isfile(evidence) and os.path.getsize(evidence) > 0,
        "verifyPassed": told.get("verifyPassed") is True,
        "stoppedShort": told.get("stoppedShort") is not False or bool(left_undone),
        "summary": f"{left_undone} {summary}".strip(),
    }
