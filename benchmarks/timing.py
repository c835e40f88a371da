"""Timing whole processes in turns, so that both sides of a ratio see the same machine."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

ENV = {name: value for name, value in os.environ.items() if not name.startswith(("GIT_", "PYTHONDONTWRITE"))}
ENV |= {f"GIT_{role}_{field}": "benchmark" for role in ("AUTHOR", "COMMITTER") for field in ("NAME", "EMAIL")}
ENV["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), ENV["PATH"]])


def run(cwd, *command, stdin=b""):
    done = subprocess.run(command, cwd=cwd, env=ENV, input=stdin, capture_output=True)
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{(done.stdout + done.stderr).decode()[-2000:]}")
    return done.stdout.decode().strip()


@dataclass
class Job:
    label: str
    command: list[str] | Callable[[], object]
    cwd: Path | None = None
    before: Callable[[], object] | None = None  # not timed
    stdin: Path | None = None
    codes: tuple[int, ...] = (0,)
    share: int = 1  # the time is divided by this

    def once(self):
        """Seconds, and peak megabytes of the largest process."""
        if self.before:
            self.before()
        start = time.perf_counter()
        if callable(self.command):
            self.command()
            return time.perf_counter() - start, 0
        with open(self.stdin or os.devnull) as stdin:
            quiet = subprocess.DEVNULL
            process = subprocess.Popen(self.command, cwd=self.cwd, env=ENV, stdin=stdin, stdout=quiet, stderr=quiet)
            _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in self.codes:
            sys.exit(f"{self.label} exited with {process.returncode}")
        return seconds / self.share, usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)


def print_header():
    print("| work | ms | beside | ms | ratio | goal | peak MB |\n|---|---|---|---|---|---|---|", flush=True)


def compare(ours, theirs, goal, rounds):
    """Prints one row of medians, after a round that is not counted."""
    mine, other, peaks = [], [], []
    for _ in range(rounds + 1):
        seconds, peak = ours.once()
        mine.append(seconds)
        peaks.append(peak)
        seconds, _ = theirs.once()
        other.append(seconds)
    our_median = statistics.median(mine[1:])
    their_median = statistics.median(other[1:])
    ratio = our_median / their_median
    verdict = str(goal or "")
    if goal and ratio > goal:
        verdict += " (missed)"
    cells = [
        ours.label,
        f"{our_median * 1000:.0f}",
        theirs.label,
        f"{their_median * 1000:.0f}",
        f"{ratio:.2f}",
        verdict,
    ]
    print("|", " | ".join(cells), f"| {max(peaks):.0f} |", flush=True)
