"""Having a client answer one request, and making an adapter's reply of that."""

import os
import tempfile
from collections.abc import Mapping
from typing import Any

from guard.core.errors import UsageError
from guard.core.text import one_line, quoted
from guard.plans.agents.client import CallError, Client, events_in, json_object
from guard.plans.agents.clients import CLIENTS, require
from guard.plans.agents.handoff import handoff
from guard.plans.agents.process import Process
from guard.plans.agents.request import Models, Request


def answer(name: str, request: Request, models: Models) -> dict[str, Any]:
    """The reply of a call that failed has an `error` in place of a `result`."""
    program = require(name)
    os.makedirs(os.path.join(request.root, os.path.dirname(request.task.scratch)), 0o700, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="guard-") as folder:
        client = CLIENTS[name](request, folder)
        command = [program, *client.arguments(), *_model_option(client, models.get(name, {}))]
        process = Process(command, request.root, handoff(request))
        outcome: dict[str, Any]
        try:
            _follow(process, client)
            outcome = {"result": _result(client)}
        except CallError as error:
            outcome = {"error": one_line(f"{name} {error}")}
        finally:
            process.stop()
    return {"totalTokens": client.usage.total, "usage": client.usage._asdict()} | outcome


def _model_option(client: Client, by_tier: Mapping[str, str]) -> list[str]:
    """A review is work of judgment, whatever the tier of what it reviews."""
    tier = str(client.request.task.tier)
    if client.request.is_review:
        tier = "judgment"
    model = by_tier.get(tier)
    if not model:
        return []
    if model.startswith("-"):
        raise UsageError(f"{client.name} would take the model {quoted(model)} for an option")
    return [client.model_option, model]


def _follow(process: Process, client: Client) -> None:
    """Listens until the client has exited. Raises CallError if it fails, or as soon as it passes its bound."""
    bound = client.request.max_tokens
    output = bytearray()
    for line in process.lines():
        output += line
        client.hear(json_object(line))
        if client.usage.total > bound and not client.has_ended:
            raise CallError(f"was stopped at {client.usage.total:,} tokens, above its {bound:,}")
    code = process.wait()
    if not client.has_ended:
        for event in events_in(bytes(output)):
            client.hear(event)
    if not client.has_ended:
        raise CallError(f"exited with {code} and no result")
    if code:
        raise CallError(f"exited with {code}")


def _result(client: Client) -> dict[str, Any]:
    """Each gate is set by name, so that a worker's own `reviewPassed` is never passed on."""
    request = client.request
    told = client.answer() or {"summary": "The model ended without its structured reply."}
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
