"""An adapter that is a command: one process for each task, without a shell."""

import asyncio
import json
import os
import shlex
import shutil
import signal
import sys
import tempfile
import time
from contextlib import suppress
from typing import IO, Any

from guard.core.errors import UsageError
from guard.core.text import quoted
from guard.plans.results import parse_reply

_MAX_REPLY = 4 << 20
_GRACE = 2  # seconds between asking an adapter to stop and killing it


class AdapterError(Exception):
    """The call failed, and what it spent is unknown."""


class CommandAdapter:
    def __init__(self, command: str, root: str, timeout: float) -> None:
        try:
            words = shlex.split(command.replace("\\", "\\\\") if sys.platform == "win32" else command)
        except ValueError as error:
            raise UsageError(f"--adapter: {str(error).lower()}") from None
        if not words or not (program := shutil.which(words[0])):
            raise UsageError(f"--adapter: {quoted(words[0] if words else '')} is not a program that can be run")
        # It runs at the root, where scratch paths start, but its files were named from the current folder.
        moved = not os.path.samefile(root, ".")
        rest = (os.path.abspath(word) if moved and os.path.isfile(word) else word for word in words[1:])
        self.argv = [os.path.abspath(program), *rest]
        self.root, self.timeout = root, timeout

    async def __call__(self, task: dict[str, Any], limits: dict[str, int]) -> object:
        # Files rather than pipes: an adapter that ignores its input, or leaves a child behind, cannot block the run.
        with tempfile.TemporaryFile() as request, tempfile.TemporaryFile() as reply:
            request.write(json.dumps({"task": task, "limits": limits}).encode() + b"\n")
            request.seek(0)
            process = await asyncio.create_subprocess_exec(
                *self.argv, cwd=self.root, stdin=request, stdout=reply, start_new_session=True
            )
            try:
                await self._watch(process, reply)
            finally:
                await _stop(process)
            reply.seek(0)
            data = reply.read(_MAX_REPLY)
        try:
            return parse_reply(data)
        except (ValueError, RecursionError):
            printed = quoted(data[:200].decode(errors="replace").strip()) if data.strip() else "nothing"
            raise AdapterError(f"the adapter printed {printed}, not one JSON reply") from None

    async def _watch(self, process: asyncio.subprocess.Process, reply: IO[bytes]) -> None:
        deadline = time.monotonic() + self.timeout
        while process.returncode is None:
            if (left := deadline - time.monotonic()) <= 0:
                raise AdapterError(f"the adapter timed out after {self.timeout:g} s")
            await _wait(process, min(left, 0.1))
            if os.fstat(reply.fileno()).st_size > _MAX_REPLY:
                raise AdapterError("the adapter printed more than the limit of 4 MiB")
        if code := process.returncode:
            raise AdapterError(f"the adapter exited with {code}" if code > 0 else f"signal {-code} killed the adapter")


async def _wait(process: asyncio.subprocess.Process, seconds: float) -> None:
    waiter = asyncio.ensure_future(process.wait())
    try:
        await asyncio.wait([waiter], timeout=seconds)
    finally:
        waiter.cancel()


async def _stop(process: asyncio.subprocess.Process) -> None:
    """Stops its children too, since they are what spends tokens."""
    try:
        if process.returncode is None:
            _signal(process, gently=True)
            await _wait(process, _GRACE)
    finally:
        _signal(process, gently=False)
    await process.wait()


def _signal(process: asyncio.subprocess.Process, gently: bool) -> None:
    with suppress(ProcessLookupError, PermissionError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGTERM if gently else signal.SIGKILL)
