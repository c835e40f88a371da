"""Standard output for results; standard error for progress and guard's own trouble."""

import errno
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import TextIO, TypeVar

from guard.core.text import encode, printable

Item = TypeVar("Item")

_READER_GONE = (errno.EPIPE, errno.EINVAL)  # Windows gives the second


def write(data: str | bytes, stream: TextIO | None = None) -> None:
    """A reader that has gone, such as `head`, does not change the verdict."""
    stream = stream or sys.stdout
    if isinstance(data, str):
        data = encode(data)
    rest = memoryview(data)
    try:
        while rest:
            written = stream.buffer.write(rest)
            rest = rest[written:]
        stream.buffer.flush()
    except OSError as error:
        if error.errno not in _READER_GONE:
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def say(*lines: str) -> None:
    write("".join(printable(line) + "\n" for line in lines))


def warn(message: str) -> None:
    write(f"guard: {printable(message)}\n", sys.stderr)


def write_json(value: object) -> None:
    import json  # every hook loads this module, and few write JSON

    write(json.dumps(value, indent=2) + "\n")


def wants_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def with_progress(items: Sequence[Item], label: str, every: int = 250) -> Iterable[Item]:
    """Counts through a long run: in place on a terminal, and in a few lines anywhere else."""
    if len(items) < 2 * every:
        return items
    if sys.stderr.isatty():
        return _counted(items, label, every, line_end="\r", afterwards="\x1b[K")
    return _counted(items, label, len(items) // 4 + 1, line_end="\n", afterwards="")


def _counted(items: Sequence[Item], label: str, step: int, line_end: str, afterwards: str) -> Iterator[Item]:
    for done, item in enumerate(items):
        if done % step == 0:
            write(f"{label} {done:,}/{len(items):,}{line_end}", sys.stderr)
        yield item
    write(afterwards, sys.stderr)
