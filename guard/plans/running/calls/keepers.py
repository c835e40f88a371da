"""Guard's side of the keepers: one for each job that runs at a time, used again for the next."""

import asyncio
import json
import os
import signal
import subprocess
import sys
from collections.abc import Callable, Coroutine
from typing import Any

from guard.core.errors import reason
from guard.plans.running.calls import strays
from guard.plans.running.calls.job import MAX_REPLY, READY, TOO_LATE, Ending, Job

if sys.platform != "win32":
    import resource

_STOP_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGBREAK")
_FILES_FOR_A_KEEPER = 3
_FILES_FOR_THE_REST = 32
_LONGEST_ANSWER = 7 * MAX_REPLY  # JSON writes a byte as up to six


def this_python(module: str, function: str) -> list[str]:
    """A command that calls a function of this very guard. With `-m`, a folder named `guard` would be imported."""
    search = [os.path.abspath(folder) for folder in sys.path]
    return [sys.executable, "-c", f"import sys; sys.path[:] = {search!a}; from {module} import {function} as f; f()"]


def most_at_once(wanted: int) -> int:
    """As many jobs as the limit on open files has room for."""
    if sys.platform != "win32":
        limit, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
        if limit != resource.RLIM_INFINITY:
            room = (limit - _FILES_FOR_THE_REST) // _FILES_FOR_A_KEEPER
            return max(1, min(wanted, room))
    return wanted


class _Keeper:
    def __init__(self, process: asyncio.subprocess.Process, mark: str) -> None:
        assert process.stdin and process.stdout
        self.process = process
        self.jobs = process.stdin
        self.answers = process.stdout
        self.mark = mark


class Keepers:
    """Every process that is started here has `variable` in its environment."""

    def __init__(self, variable: str) -> None:
        self.is_stopping = False
        self._variable = variable
        self._all: list[_Keeper] = []
        self._idle: list[_Keeper] = []
        self._started = 0

    def serve(self, work: Callable[[], Coroutine[Any, Any, None]]) -> None:
        """Does the work, unless a signal stops it first, in which case `is_stopping` is true."""
        asyncio.run(self._serve(work))

    async def run(self, job: Job) -> Ending:
        """When this returns, nothing that the job started is left. Cancelling it only hurries that."""
        if self.is_stopping:
            return TOO_LATE
        running = asyncio.ensure_future(self._run(job))
        try:
            return await asyncio.shield(running)
        except asyncio.CancelledError:
            self._dismiss_all()
            return await running

    async def _serve(self, work: Callable[[], Coroutine[Any, Any, None]]) -> None:
        loop = asyncio.get_running_loop()
        working = asyncio.ensure_future(work())

        def stop(number: int, frame: object) -> None:
            if not self.is_stopping and not loop.is_closed():  # a second Ctrl-C must not cut the clean-up short
                self.is_stopping = True
                loop.call_soon_threadsafe(working.cancel)

        for name in _STOP_SIGNALS:
            number = getattr(signal, name, None)
            if number and signal.getsignal(number) != signal.SIG_IGN:  # as under `nohup`
                signal.signal(number, stop)
        try:
            await working
        except asyncio.CancelledError:
            self.is_stopping = True
        finally:
            for keeper in self._all:
                keeper.jobs.close()
            for keeper in list(self._all):
                await self._retire(keeper)

    def _dismiss_all(self) -> None:
        self.is_stopping = True
        for keeper in self._all:
            keeper.jobs.close()

    async def _run(self, job: Job) -> Ending:
        try:
            keeper = await self._free_keeper()
        except OSError as error:
            return Ending.unstarted(reason(error))
        if self.is_stopping:
            return TOO_LATE
        keeper.jobs.write(json.dumps(job).encode() + b"\n")
        answer = await keeper.answers.readline()
        if not answer.endswith(b"\n"):
            await self._retire(keeper)
            strays.stop(keeper.mark)
            return Ending("was stopped, since the process that watched over it had been killed")
        ending = Ending(*json.loads(answer))
        if ending.is_last:
            await self._retire(keeper)
        else:
            self._idle.append(keeper)
        return ending

    async def _retire(self, keeper: _Keeper) -> None:
        keeper.jobs.close()
        await keeper.process.wait()
        self._all.remove(keeper)

    async def _free_keeper(self) -> _Keeper:
        while self._idle:
            keeper = self._idle.pop()
            if keeper.process.returncode is None:
                return keeper
        self._started += 1
        value = f"{self._started}."  # the dot tells 1 from 10
        mark = f"{self._variable}={value}"
        process = await asyncio.create_subprocess_exec(
            *this_python("guard.plans.running.calls.keeper", "main"),
            mark,
            env={**os.environ, self._variable: value},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            limit=_LONGEST_ANSWER,
            # Out of the terminal's reach, so that it lives to clean up whatever ends guard.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        keeper = _Keeper(process, mark)
        self._all.append(keeper)
        async for line in keeper.answers:  # a `sitecustomize` may print something first
            if line.endswith(READY):
                return keeper
        await self._retire(keeper)
        raise OSError("guard's Python failed to start the process that watches over it")
