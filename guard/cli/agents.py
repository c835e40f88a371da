"""The `guard skills` commands that agents and their harnesses call."""

import os
import sys
from importlib.util import find_spec

import click

import guard
from guard.cli import json_option
from guard.cli.search import handle
from guard.cli.skills import with_library
from guard.core.console import say, write_json
from guard.core.errors import GuardError
from guard.core.text import count, shell_word, shorten
from guard.library import sessions
from guard.library.library import Library


def _require_extra() -> None:
    if not all(map(find_spec, ("mcp", "starlette", "uvicorn"))):
        raise GuardError("this needs the extra frugal-guard[serve]; in guard's checkout, run `pip install '.[serve]'`")


@click.command()
@with_library
def mcp(library: Library) -> None:
    """Serve search and fetch over MCP, on standard input and output."""
    _require_extra()
    from guard.serve.mcp import build

    build(library).run()


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8765, metavar="N", help="0 picks a free one [8765].")
@with_library
def serve(library: Library, port: int) -> None:
    """Serve search and fetch over HTTP, to this machine alone."""
    _require_extra()
    from guard.serve.http import run

    run(library, port)


@click.command()
@click.argument("kind", type=click.Choice(["session-start", "skill-mention", "session-end"]))
@json_option
@with_library
def event(library: Library, kind: str, as_json: bool) -> None:
    """Take an event from an agent's harness, as text or JSON on standard input."""
    message = sessions.read_message(b"" if sys.stdin.isatty() and kind == "session-end" else sys.stdin.buffer.read())
    result: object
    if kind == "session-start":
        result = hits = sessions.start(library, message)
        db = f" --db {shell_word(library.home.index)}" * library.home.is_named
        lines = [f"Skills that may help. Load one with `guard skills fetch ID{db}`:"] * bool(hits)
        lines += (f"- {shorten(handle(hit), 200)}: {shorten(hit['description'], 200)}" for hit in hits)
    elif kind == "skill-mention":
        result = named = sessions.mention(library, message)
        lines = [f"Recorded a use of {', '.join(named)}."] * bool(named)
    else:
        result = summary = sessions.end(library, message)
        parts = (f"{count(len(names), 'skill')} {verb}" for verb, names in summary.items() if verb != "version")
        lines = [f"Session ended: {', '.join(parts)}."]
    if as_json:
        write_json(result)
    else:
        say(*lines)


@click.command()
@json_option
def bundled(as_json: bool) -> None:
    """Print the folder of the skills that come with guard."""
    folder = os.path.join(os.path.dirname(guard.__file__), "bundled")
    if as_json:
        write_json({"path": folder, "skills": sorted(os.listdir(folder))})
    else:
        say(folder)
