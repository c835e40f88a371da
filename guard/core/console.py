"""Standard output for results; standard error for progress and guard's own trouble."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import TextIO, TypeVar

from guard.core.text import encode, printable

Item = TypeVar("Item")


def write(data: str | bytes, stream: TextIO | None = None) -> None:
    """A reader that has gone, such as `head`, does not change the verdict."""
    stream = stream or sys.stdout
    rest = memoryview(encode(data) if isinstance(data, str) else data)
    try:
        while rest:
            rest = rest[stream.buffer.write(rest) :]
        stream.buffer.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def say(*lines: str) -> None:
    write("".join(printable(line) + "\n" for line in lines))


def warn(message: str) -> None:
    write(f"guard: {printable(message)}\n", sys.stderr)


def write_json(value: object) -> None:
    import json

    write(json.dumps(value, indent=2) + "\n")


def wants_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def with_progress(items: Sequence[Item], label: str, every: int = 250) -> Iterable[Item]:
    """Counts through a long run: in place on a terminal, and in a few lines anywhere else."""
    if len(items) < 2 * every:
        return items
    live = sys.stderr.isatty()

    def counted(step: int) -> Iterator[Item]:
        for done, item in enumerate(items):
            if done % step == 0:
                write(f"{label} {done:,}/{len(items):,}" + ("\r" if live else "\n"), sys.stderr)
            yield item
        if live:
            write("\x1b[K", sys.stderr)

    return counted(every if live else len(items) // 4 + 1)
