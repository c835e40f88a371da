"""The process of a client: starting it, reading what it prints, and stopping it."""

import queue
import re
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import suppress
from typing import IO

from guard.core.errors import UsageError
from guard.core.text import quoted, well_formed

_PAUSE = 0.2  # seconds
_GRACE = 1  # seconds between asking a client to stop and killing it, which is less than `plan run` gives us


class Process:
    def __init__(self, command: list[str], folder: str, prompt: str) -> None:
        refuse_shell_characters(command)
        with tempfile.TemporaryFile() as stdin:  # a file, so that no size of it can block
            stdin.write(well_formed(prompt).encode())
            stdin.seek(0)
            self._process = subprocess.Popen(command, cwd=folder, stdin=stdin, stdout=subprocess.PIPE)
        self._lines: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        threading.Thread(target=self._read, args=[self._process.stdout], daemon=True).start()

    def _read(self, output: IO[bytes]) -> None:
        with output:
            for line in output:
                self._lines.put(line)
        self._lines.put(None)

    def lines(self) -> Iterator[bytes]:
        """What it prints, and an empty line for each pause, since a client can spend tokens in silence."""
        while True:
            has_exited = self._process.poll() is not None
            try:
                line = self._lines.get(timeout=_PAUSE)
            except queue.Empty:
                if has_exited:  # what it left running can hold its output open
                    return
                line = b""
            if line is None:
                return
            yield line

    def wait(self) -> int:
        return self._process.wait()

    def stop(self) -> None:
        if self._process.poll() is not None:
            return
        if sys.platform == "win32":  # ending a `.cmd` file would leave the client itself running
            subprocess.run(["taskkill", "/T", "/F", "/PID", str(self._process.pid)], capture_output=True)
        self._process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_GRACE)
        self._process.kill()
        self._process.wait()


def refuse_shell_characters(command: list[str]) -> None:
    """Windows runs a `.cmd` file through cmd.exe, for which no quoting is safe."""
    if not command[0].lower().endswith((".cmd", ".bat")):
        return
    for word in command[1:]:
        if re.search(r"[&|<>^%!\r\n]", word):
            raise UsageError(f"cmd.exe would act on {quoted(word)}, so it cannot be passed to {command[0]}")
