"""Real kills, at seeded moments of a command's work."""

import random
import signal
import sys

KILLS = 50  # for each command
# Runs guard, and kills it at its nth call of a built-in that reads or writes, so that every kill lands mid-work.
KILLER = """
import os, sys
from guard.__main__ import main
calls, last = 0, int(sys.argv[1])
steps = {"execute", "write", "flush", "fsync", "chmod", "replace", "rename", "unlink", "__exit__", "close"}
def count(frame, event, function):
    global calls
    if event in ("c_call", "c_return") and function.__name__ in steps and "guard" in frame.f_globals["__name__"]:
        if not isinstance(function.__self__, (str, bytes)):
            calls += 1
            if calls == last:
                os.kill(os.getpid(), 9)
sys.setprofile(count)
main(sys.argv[2:])
print(calls)
"""


def kills(repo, command, reset):
    """Yields after each kill. `reset(number)` first gives the command work to do."""
    rng = random.Random(0)
    for number in (-2, -1):
        reset(number)
        points = int(repo.call(sys.executable, "-c", KILLER, "0", *command).out.split()[-1])
    for number in range(KILLS):
        reset(number)
        repo.call(sys.executable, "-c", KILLER, str(rng.randint(1, points * 9 // 10)), *command, code=-signal.SIGKILL)
        yield number
