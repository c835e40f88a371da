"""The `guard skills` commands that agents and their harnesses call."""

import os
import sys
from importlib.util import find_spec

import click

import guard
from guard.cli import json_option
from guard.cli.skills import with_library
from guard.core.console import say, write_json
from guard.core.errors import GuardError
from guard.core.text import count, shell_word, shorten
from guard.library.library import Library
from guard.library.sessions import Message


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


def _session_start(library: Library, prompt: Message, as_json: bool) -> None:
    hits = library.suggest(prompt)
    if as_json:
        write_json([hit.to_json() for hit in hits])
    elif hits:
        command = "guard skills fetch ID"
        if library.named_index:
            command += f" --db {shell_word(library.named_index)}"
        say(f"Skills that may help. Load one with `{command}`:")
        for hit in hits:
            say(f"- {shorten(hit.handle, 200)}: {shorten(hit.description, 200)}")


def _skill_mention(library: Library, reply: Message, as_json: bool) -> None:
    named = library.note_mentions(reply)
    if as_json:
        write_json(named)
    elif named:
        say(f"Recorded a use of {', '.join(named)}.")


def _session_end(library: Library, message: Message, as_json: bool) -> None:
    session = library.end_session(message)._asdict()
    if as_json:
        write_json({"version": 1, **session})
    else:
        parts = [f"{count(len(names), 'skill')} {verb}" for verb, names in session.items()]
        say(f"Session ended: {', '.join(parts)}.")


_EVENTS = {"session-start": _session_start, "skill-mention": _skill_mention, "session-end": _session_end}


@click.command()
@click.argument("kind", type=click.Choice(list(_EVENTS)))
@json_option
@with_library
def event(library: Library, kind: str, as_json: bool) -> None:
    """Take an event from an agent's harness, as text or JSON on standard input."""
    message = Message("")
    if kind != "session-end" or not sys.stdin.isatty():
        message = Message.read(sys.stdin.buffer.read())
    _EVENTS[kind](library, message, as_json)


@click.command()
@json_option
def bundled(as_json: bool) -> None:
    """Print the folder of the skills that come with guard."""
    folder = os.path.join(os.path.dirname(guard.__file__), "bundled")
    if as_json:
        write_json({"path": folder, "skills": sorted(os.listdir(folder))})
    else:
        say(folder)
