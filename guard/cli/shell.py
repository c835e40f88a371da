"""`guard skills shell`: the same commands at a prompt."""

import re
import sys
from contextlib import suppress

import click

from guard.cli import LazyGroup, invoke
from guard.cli.skills import MODULES, with_library
from guard.core.console import say, warn
from guard.core.errors import GuardError, reason
from guard.library.library import Library

_QUOTED = "'[^']*'|\"[^\"]*\""  # a quote with no partner, such as an apostrophe, is an ordinary character
_AT_A_PROMPT = {name: module for name, module in MODULES.items() if module not in ("agents", "shell")}
_COMMANDS = LazyGroup("skills", _AT_A_PROMPT, "Type a command without `guard skills`, or `quit` to leave.")


@click.command()
@with_library
def shell(library: Library) -> None:
    """Use these commands at a prompt."""
    prompt = ""
    if sys.stdin.isatty():
        prompt = "skills> "
        with suppress(ImportError):  # Windows has none
            import readline  # noqa: F401
    _run(library, ["stats"])
    say("Type `help` for the commands, and `quit` to leave.")
    while True:
        try:
            words = _split(input(prompt))
            if words[:1] in (["quit"], ["exit"]):
                return
            if words:
                _run(library, words)
        except EOFError:
            return
        except KeyboardInterrupt:
            if not prompt:
                raise
            say("")


def _split(line: str) -> list[str]:
    """As a shell splits, except that a backslash is an ordinary character, as it is in a path on Windows."""
    words = re.findall(rf"(?:{_QUOTED}|\S)+", line)
    return [re.sub(_QUOTED, lambda quoted: quoted[0][1:-1], word) for word in words]


def _run(library: Library, words: list[str]) -> None:
    if any("\0" in word for word in words):
        warn("a command cannot hold a NUL character")
        return
    command, *arguments = words
    if command == "help":
        words = [*arguments[:1], "--help"]
    elif command == "status" and library.named_index:
        words = [command, "--db", library.named_index, *arguments]
    try:
        invoke(_COMMANDS, words, "skills", obj=library)
    except (GuardError, OSError) as error:
        warn(reason(error))
