"""What guard and a keeper tell each other. Each goes as one line of JSON."""

from typing import NamedTuple

MAX_REPLY = 4 << 20
MAX_LOG = 256 << 20
READY = b"ready\n"


class Job(NamedTuple):
    command: list[str] | str  # a program and its arguments, or a line for the shell
    folder: str
    env: dict[str, str | None]  # what differs from guard's own, with None for a variable to take away
    log: str
    timeout: float
    request: str | None = None  # for standard input; standard output is then the reply, and does not go to the log


class Ending(NamedTuple):
    problem: str | None  # such as "exited with 1"
    started: bool = True
    reply: str = ""  # a character for each byte
    is_last: bool = False  # the keeper is of no use for another job

    @classmethod
    def unstarted(cls, why: str) -> "Ending":
        return cls(f"could not be started: {why}", started=False)


TOO_LATE = Ending.unstarted("the run was interrupted")
