"""A small process that runs jobs for guard, one at a time, and stops all that each has left behind.

It reads jobs from standard input. When that closes, because guard asks for it or has been killed, it stops the job
that is running and ends.
"""

import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import ExitStack, suppress
from queue import SimpleQueue
from typing import IO

from guard.core.errors import reason
from guard.plans.running.calls import holding, strays
from guard.plans.running.calls.job import MAX_LOG, MAX_REPLY, READY, TOO_LATE, Ending, Job

_SURVIVOR = "left a process that guard is not allowed to stop"


class Keeper:
    def __init__(self, mark: str) -> None:
        self._mark = mark
        self._jobs: SimpleQueue[Job | None] = SimpleQueue()
        self._wake = threading.Event()
        self._is_dismissed = False

    def serve(self) -> None:
        holding.hold_descendants()
        threading.Thread(target=self._listen, daemon=True).start()
        _tell(READY)
        for job in iter(self._jobs.get, None):
            _tell(json.dumps(self._run(job)).encode() + b"\n")

    def _listen(self) -> None:
        for line in sys.stdin.buffer:
            if line.endswith(b"\n"):  # guard may have been killed while it wrote
                self._jobs.put(Job(*json.loads(line)))
        self._is_dismissed = True
        self._jobs.put(None)
        self._wake.set()

    def _run(self, job: Job) -> Ending:
        self._wake.clear()
        if self._is_dismissed:
            return TOO_LATE
        with ExitStack() as files:
            try:
                # Files rather than pipes: a command that ignores its input, or leaves a child behind, cannot block us.
                log = files.enter_context(open(job.log, "ab"))
                request = files.enter_context(tempfile.TemporaryFile())
                reply = files.enter_context(tempfile.TemporaryFile())
                request.write((job.request or "").encode())
                request.seek(0)
                process = _start(job, request, reply if job.request else log, log)
            except (OSError, ValueError) as error:
                return Ending.unstarted(reason(error))
            problem = self._see_through(process, job.timeout, reply, log)
            with suppress(OSError):
                os.utime(job.log)  # if guard was killed, this tells the job's edits from later ones
            reply.seek(0)
            # On Windows, what a job has left ends only with its keeper.
            is_last = sys.platform == "win32" or problem == _SURVIVOR
            return Ending(problem, reply=reply.read(MAX_REPLY).decode("latin-1"), is_last=is_last)

    def _see_through(
        self, process: subprocess.Popen[bytes], timeout: float, reply: IO[bytes], log: IO[bytes]
    ) -> str | None:
        def wait() -> None:
            holding.wait_for(process)
            self._wake.set()

        waiter = threading.Thread(target=wait, daemon=True)
        waiter.start()
        deadline = time.monotonic() + timeout
        problem = None
        while process.returncode is None and not problem:
            self._wake.wait(0.1)
            problem = _too_much(reply, log)
            if process.returncode is None and time.monotonic() > deadline:
                problem = f"timed out after {timeout:g} s"
            if process.returncode is None and self._is_dismissed:
                problem = "was interrupted"
        if not self._clear_up(process, waiter):
            return _SURVIVOR
        return problem or _too_much(reply, log) or _bad_exit(process.returncode)

    def _clear_up(self, process: subprocess.Popen[bytes], waiter: threading.Thread) -> bool:
        if process.returncode is None:
            if sys.platform == "win32":
                process.kill()
            if not strays.stop(self._mark, process.pid):
                return False
        waiter.join()
        if holding.may_have_descendants():
            return strays.stop(self._mark, process.pid)
        return True


def _start(job: Job, stdin: IO[bytes], stdout: IO[bytes], stderr: IO[bytes]) -> subprocess.Popen[bytes]:
    env = {name: value for name, value in {**os.environ, **job.env}.items() if value is not None}
    return subprocess.Popen(
        job.command,
        shell=isinstance(job.command, str),
        cwd=job.folder,
        env=env,
        stdin=stdin,
        stdout=stdout,
        stderr=stderr,
        start_new_session=True,  # so that a `kill 0` in it does not reach the keeper
    )


def _too_much(reply: IO[bytes], log: IO[bytes]) -> str | None:
    for file, limit in ((reply, MAX_REPLY), (log, MAX_LOG)):
        if os.fstat(file.fileno()).st_size > limit:
            return f"printed more than the limit of {limit >> 20} MiB"
    return None


def _bad_exit(code: int) -> str | None:
    if code < 0:
        return f"was killed by signal {-code}"
    if code > 0:
        return f"exited with {code}"
    return None


def _tell(line: bytes) -> None:
    with suppress(OSError):  # guard has gone
        sys.stdout.buffer.write(line)
        sys.stdout.buffer.flush()


def main() -> None:
    Keeper(sys.argv[1]).serve()
    os._exit(0)
