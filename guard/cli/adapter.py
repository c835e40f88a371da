"""`guard plan adapter`."""

import os
import signal
import sys

import click

from guard.core.console import write_json
from guard.core.errors import GuardError, UsageError
from guard.engine.options import config_loader
from guard.engine.places import locate
from guard.repo.snapshots.disk import Folder


@click.command()
@click.argument("client", type=click.Choice(["claude", "codex"]))
def adapter(client: str) -> None:
    """Have Claude Code or Codex do the task on standard input, or review it.

    `guard plan run --agent` starts this for each call.
    """
    from guard.plans.agents.call import answer
    from guard.plans.agents.clients import require
    from guard.plans.agents.request import Request

    require(client)
    if sys.stdin.isatty():
        raise UsageError(f"this reads a request as JSON. To run a plan, use `guard plan run FILE --agent {client}`")
    request = Request(sys.stdin.buffer.read(), os.path.realpath("."))
    models = request.models
    if models is None:
        models = config_loader().load(Folder(locate(()).root, ())).models
    if signal.getsignal(signal.SIGTERM) is not signal.SIG_IGN:
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the client is stopped too
    reply = answer(client, request, models)
    write_json(reply)
    if "error" in reply:
        raise GuardError(reply["error"])
